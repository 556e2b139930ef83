// file.h: one MemProf input as it was read. A zeroed one is empty.
#pragma once
#include "model/memprof/summary.h"

enum memprof_encoding { MEMPROF_NONE, MEMPROF_RAW, MEMPROF_YAML, MEMPROF_INDEXED };

// Executable memory of the profiled process.
struct memprof_segment {
	uint64_t start, end, bias;
	struct span build_id;
};

struct memprof_file {
	struct memprof_profile profile;
	enum memprof_encoding encoding;
	uint32_t version;                      // Of the dump or the section.
	uint32_t schema;                       // Bit N says that it has field N.
	struct memprof_summary stored_summary; // From section version 4 on.
	// The profile lacks some of it: a context that the binary cannot name, or a repeated
	// record.
	bool is_partly_read;

	// Of a raw file.
	struct memprof_segment *segments;
	size_t num_segments, num_stacks;
	bool has_histograms; // No other encoding holds them.
};

static inline void memprof_file_free(struct memprof_file *file)
{
	memprof_free(&file->profile);
}
