// facts.h: what can be said of any profile file, whatever its kind.
#pragma once
#include "base/span.h"

// Bits, so that a set of kinds is a mask.
enum profile_kind {
	KIND_UNKNOWN = 0,
	KIND_INSTR = 1,
	KIND_SAMPLE = 2,
	KIND_MEMPROF = 4,
	KIND_GCDA = 8,
};

// The strings are static, or live as long as the parsed file.
struct profile_facts {
	enum profile_kind kind;
	const char *format;    // The encoding, in one word: "raw", "indexed", "text", "extbinary".
	uint64_t version;      // 0 if the encoding has none.
	const char *producers; // Who writes that version, such as "LLVM 19 to 22"; or NULL.
	uint64_t functions;
	bool lacks_functions; // It has only addresses, which its binary would turn into functions.
	const struct span *binary_ids;
	size_t num_binary_ids;
};

// "instr", "sample", "memprof" or "gcda".
const char *profile_kind_name(enum profile_kind kind);

// For sentences: "instrumentation", "sample", "MemProf" or ".gcda".
const char *profile_kind_title(enum profile_kind kind);
