// encoding.h: the encoding of a profile, known by its first bytes. File names mean nothing.
#pragma once
#include "model/facts.h"

#define LFS_POINTER "version https://git-lfs"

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

// Whether more bytes are worth reading or inflating after these.
bool detect_may_be_profile(struct span head);
