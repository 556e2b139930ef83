// indexed.h: the versions of indexed instrumentation profiles.
#pragma once
#include "base/common.h"

#define INDEXED_NEWEST 14
#define INDEXED_OLDEST_WRITTEN 4
#define INDEXED_PREVIOUS 11 // What --write-prev-version means, in every release that has it.
#define INDEXED_SUMMARY_FIELDS 6
#define INDEXED_ENTRY_HEADER 24  // The name's hash, its size, and the size of its records.
#define NAME_LIST_SEPARATOR '\1' // Raw files and MemProf sections have such lists too.

struct indexed_version {
	uint32_t number;
	const char *producers;
	bool has_record_lists, has_values, has_summary, has_memprof, has_binary_ids, has_traces;
	bool has_bitmaps, has_vtable_names, packs_bitmaps;
};

// NULL for a version that we do not know.
const struct indexed_version *indexed_version(uint64_t number);

size_t indexed_header_size(const struct indexed_version *version);
