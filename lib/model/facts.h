// facts.h: what can be said of any profile file, whatever its kind.
#pragma once
#include "base/span.h"

enum profile_kind {
	KIND_UNKNOWN,
	KIND_INSTR,
	KIND_SAMPLE,
	KIND_MEMPROF,
	KIND_GCDA,
	KIND_COVERAGE,
	KIND_COUNT
};

// Data that some files have, and that some formats or versions cannot hold.
enum profile_part {
	PART_BITMAPS = 1 << 0, // MC/DC.
	PART_VTABLE_COUNTS = 1 << 1,
	PART_VTABLE_NAMES = 1 << 2,
	PART_TRACES = 1 << 3,
	PART_MEMPROF = 1 << 5,
	PART_MEMPROF_FIELDS = 1 << 6, // Statistics beyond the default schema.
	PART_MEMPROF_CALLEES = 1 << 7,
	PART_DATA_ACCESSES = 1 << 8,
	PART_SYMBOL_LIST = 1 << 9,
	PART_SOURCE_FILES = 1 << 10, // And timestamps, in GCC's AutoFDO.
	PART_FUNCTION_NAMES = 1 << 11,
	PART_CHECKSUMS = 1 << 12, // This and the next five are of sample profiles.
	PART_ATTRIBUTES = 1 << 13,
	PART_CALLEE_METADATA = 1 << 14,
	PART_PARTIAL_MARK = 1 << 15,
	PART_UNIQUE_SUFFIX_MARK = 1 << 16,
	PART_FLOW_SENSITIVE_MARK = 1 << 17,
	PART_DROPPED_ON_READING = 1 << 18, // Whatever was left out while this input was read.
	PART_NEW_DATA = 1 << 19,           // Every input has it, but the total of --append.
	PART_UNIFORMITY = 1 << 20,         // Counters of GPU code.
	PART_LCOV2 = 1 << 24,           // Conditions, flags, end lines and text ids of a tracefile.
	PART_UNKNOWN_RECORDS = 1 << 25, // Of a tracefile.
};

// The strings are static, or live as long as the parsed file.
struct profile_facts {
	enum profile_kind kind;
	const char *format;    // The encoding, in one word: "raw", "indexed", "text", "extbinary".
	uint64_t version;      // 0 if the encoding has none.
	const char *producers; // Who writes that version, such as "LLVM 19 to 22"; or NULL.
	uint64_t functions;
	uint32_t parts;       // The PART_ bits of what it holds.
	bool lacks_functions; // It has only addresses, which its binary would turn into functions.
	const struct span *binary_ids;
	size_t num_binary_ids;
};

// "instr", "sample", "memprof", "gcda" or "coverage".
const char *profile_kind_name(enum profile_kind kind);

// For sentences: "instrumentation", "sample", "MemProf", ".gcda" or "coverage".
const char *profile_kind_title(enum profile_kind kind);
