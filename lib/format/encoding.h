// encoding.h: the encoding of a profile, known by its first bytes. File names mean nothing.
#pragma once
#include "base/error.h"
#include "model/facts.h"

enum encoding {
	ENCODING_UNKNOWN,
	ENCODING_EMPTY,
	ENCODING_OTHER_TEXT, // The readers of text take it too, to say which line is wrong.
	ENCODING_INSTR_RAW,
	ENCODING_INSTR_INDEXED,
	ENCODING_INSTR_TEXT,
	ENCODING_SAMPLE_TEXT,
	ENCODING_SAMPLE_BINARY,
	ENCODING_SAMPLE_EXTENSIBLE,
	ENCODING_SAMPLE_COMPACT,
	ENCODING_SAMPLE_GCC,
	ENCODING_PERF,
	ENCODING_MEMPROF_RAW,
	ENCODING_MEMPROF_YAML,
	ENCODING_GCDA,
	ENCODING_TRACEFILE,
};

enum encoding detect_encoding(struct span bytes);

// KIND_UNKNOWN for the first three.
enum profile_kind detect_kind(enum encoding encoding);

bool detect_is_profile(struct span bytes);

// Whether there is nothing but white space and comment lines.
bool detect_is_blank(struct span bytes);

// Says what the bytes are, given that they are no profile of the wanted kind. Returns false.
bool detect_refuse(struct span bytes, enum profile_kind wanted, struct error *err);
