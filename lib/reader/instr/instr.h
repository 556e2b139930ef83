// instr.h: reads instrumentation profiles.
#pragma once
#include "algo/span_set.h"
#include "algo/table.h"
#include "base/arena.h"
#include "base/cursor.h"
#include "base/pool.h"
#include "format/instr/instr.h"
#include "format/instr/raw_sum.h"
#include "io/input.h"
#include "model/facts.h"
#include "model/instr/file.h"
#include "model/instr/instr.h"
#include "model/renames.h"

// instr.c: reads an instrumentation profile in any encoding.

struct instr_read_options {
	struct pool *pool;
	struct correlator *correlator; // Gives raw profiles their records. May be NULL.
	const struct renames *renames; // Only for a sum. May be NULL.
	bool is_for_sum; // Every part comes matched with the dictionary, and not only raw ones.
	bool drops_wild_records; // A raw counter above 2^56 costs its record, not the file.
};

// What the inputs of one run share. Threads may read with it side by side.
struct instr_reader;

struct instr_reader *instr_reader_new(const struct instr_read_options *options);
void instr_reader_free(struct instr_reader *reader);

struct instr_dictionary *instr_reader_dictionary(struct instr_reader *reader);

// Frees all but the texts of the records' names.
void instr_reader_keep_only_names(struct instr_reader *reader);

// Checks the whole input. The file points into the input, the arena and the reader.
bool instr_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                struct instr_file *file, struct error *err);

struct profile_facts instr_facts(const struct instr_file *file);

// values.c: what raw and indexed files share: value blocks and lists of binary ids.

// Reads one value block into the sites and num_sites of extras. Values stay as the file has them.
bool instr_values_read(struct cursor *c, struct arena *arena, struct instr_extras *extras);

// Appends all ids of the section. They point into the file.
bool instr_binary_ids_read(struct cursor section, span_list *ids);

// names.c: the name lists of raw and indexed files.

// Appends the names of a short list. They point into the file or the arena.
bool instr_name_list_read(struct cursor list, struct arena *arena, span_list *names);

// indexed.c: reads an indexed file. Its table is cut into segments of whole buckets, so
// that threads can share it and a report need not hold all of it at once.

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
	uint32_t optional_parts;
	struct arena arena; // Holds the part.
	struct error err;
};

// Which segment would hold that name. Both counts are powers of two.
static inline size_t indexed_segment_of(const struct indexed_table *table, uint64_t name_ref)
{
	int shift = __builtin_ctzll(table->num_buckets) - __builtin_ctzll(table->num_segments);
	return (size_t)(name_ref >> shift) & (table->num_segments - 1);
}

// Reads everything but the table's entries.
bool instr_indexed_open(struct span bytes, struct arena *arena, struct indexed_table *table,
                        struct instr_file *file, struct error *err);

// Fills a zeroed segment. It runs on any thread.
bool instr_indexed_segment(const struct indexed_table *table, size_t index,
                           struct indexed_segment *segment);

// Checks each name of a segment that was read against its hash.
bool instr_indexed_check_names(const struct indexed_table *table, struct indexed_segment *segment);

// Notes in file what a segment's records hold.
void instr_indexed_note_parts(const struct indexed_table *table, uint32_t parts,
                              struct instr_file *file);

// Reports the first damaged segment, or that entries are missing.
bool instr_indexed_verdict(const struct indexed_table *table,
                           const struct indexed_segment *segments, struct error *err);

// All of the above. It also checks each name against its hash, which merging goes by.
// With a dictionary, the parts come matched, and a name that several inputs hold is hashed once.
bool instr_indexed_read(const struct input *in, struct instr_dictionary *dictionary,
                        struct pool *pool, struct arena *arena, struct instr_file *file,
                        struct error *err);

// raw_profiles.c: pairs the parts of a raw file with their bytes.

// file was read from bytes, so they are sound. Gives one profile for each part, in arena.
struct raw_profile *raw_profiles_list(struct span bytes, const struct instr_file *file,
                                      struct arena *arena, struct error *err);
