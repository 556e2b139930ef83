// indexed.h: reads an indexed file. Its table is cut into segments of whole buckets, so
// that threads can share it and a report need not hold all of it at once.
#pragma once
#include "base/cursor.h"
#include "base/pool.h"
#include "format/instr/indexed.h"
#include "model/instr/file.h"
#include "reader/instr/names.h"

struct indexed_table {
	struct span bytes;
	const struct indexed_version *version;
	const uint8_t *buckets;
	size_t num_buckets, num_segments;
	uint64_t num_entries;
	size_t *starts; // The offset of each segment, and of the end of the last.
};

struct indexed_segment {
	struct instr_part part;
	uint64_t num_entries;
	bool has_bitmaps;
	struct arena arena; // Holds the part.
	struct error err;
};

// Reads everything but the table's entries.
bool instr_indexed_open(struct span bytes, struct arena *arena, struct indexed_table *table,
                        struct instr_file *file, struct error *err);

// Fills a zeroed segment. It runs on any thread.
bool instr_indexed_segment(const struct indexed_table *table, size_t index,
                           struct indexed_segment *segment);

// Reports the first damaged segment, or that entries are missing.
bool instr_indexed_verdict(const struct indexed_table *table,
                           const struct indexed_segment *segments, struct error *err);

// All of the above. It also checks each name against its hash, which merging goes by.
// names may be NULL; with it, a name that several inputs hold is hashed once.
bool instr_indexed_read(struct span bytes, struct name_cache *names, struct pool *pool,
                        struct arena *arena, struct instr_file *file, struct error *err);
