// detect.h: the encoding of a profile, known by its first bytes. File names mean nothing.
#pragma once
#include "base/error.h"
#include "model/facts.h"

enum encoding {
	ENCODING_UNKNOWN,
	ENCODING_EMPTY,
	ENCODING_INSTR_RAW,
	ENCODING_INSTR_INDEXED,
	ENCODING_INSTR_TEXT, // Any other text: this format has no mark of its own.
	ENCODING_SAMPLE_TEXT,
	ENCODING_SAMPLE_BINARY,
	ENCODING_SAMPLE_EXTENSIBLE,
	ENCODING_SAMPLE_COMPACT,
	ENCODING_SAMPLE_GCC,
	ENCODING_MEMPROF_RAW,
	ENCODING_MEMPROF_YAML,
	ENCODING_GCDA,
};

enum encoding detect_encoding(struct span bytes);

// KIND_UNKNOWN for an empty or unknown file.
enum profile_kind detect_kind(enum encoding encoding);

// Says what bytes are, given that they are no profile of the wanted kind. Returns false.
bool detect_refuse(struct span bytes, enum profile_kind wanted, struct error *err);
