// internal.h: what the files of this folder share.
#pragma once
#include "algo/shared_table.h"
#include "base/error.h"
#include "base/pool.h"
#include "format/instr/instr.h"
#include "hash/fingerprint.h"
#include "model/instr/file.h"
#include "reader/instr/instr.h"

// match.c: turns records into ranges of the dictionary's functions.

#define MATCH_BLOCK ((size_t)256) // Records that stay in the first-level cache through all steps.

// Matches the records of one part, block by block. Its user enters the dictionary, fills in keys,
// offsets and sizes, gets ids from the dictionary, and calls matcher_list_ranges.
struct matcher {
	struct instr_dictionary *dictionary;
	uint32_t position; // Of the block's first record.
	uint32_t guess;    // For dictionary_find.
	bool has_irregular;
	VECTOR(struct instr_range) ranges;
	struct dictionary_function keys[MATCH_BLOCK];
	size_t offsets[MATCH_BLOCK]; // Of each record's counters in the part's.
	uint32_t sizes[MATCH_BLOCK]; // The number of those.
	uint32_t ids[MATCH_BLOCK];
};

static inline bool matcher_is_irregular(const struct matcher *matcher, size_t index)
{
	uint64_t shape = matcher->keys[index].shape;
	return !shape || shape != matcher->dictionary->functions[matcher->ids[index]].shape;
}

// Appends the block's records from begin to end to the ranges.
void matcher_list_ranges(struct matcher *matcher, size_t begin, size_t end);

// Matches a listed part, and copies all that it needs to arena. Gives a record whose name does not
// fit its name_ref, or NULL.
const struct instr_record *
instr_part_match(struct instr_part *part, struct instr_dictionary *dictionary, struct arena *arena);

// names.c: tells which of the dictionary's names a raw profile lists.
// A list is a run of chunks, one for each object file, so binaries that link the same code hold
// the same chunks. Each distinct chunk is inflated and hashed once.

struct known_chunks {
	os_mutex lock;
	struct table by_fingerprint;
	VECTOR(struct known_chunk) list;
	struct arena arena;
};

void known_chunks_free(struct known_chunks *known);

// A bit for each of the dictionary's names.
struct name_set {
	uint32_t *words;
	size_t size;
};

static inline bool name_set_has(struct name_set set, uint32_t id)
{
	return id < set.size && set.words[id / 32] >> id % 32 & 1;
}

// Adds the list's names to the dictionary. The set lives in arena.
bool name_set_read(struct name_set *set, struct instr_reader *reader, struct cursor list,
                   struct arena *arena);

// raw_records.c: decodes what a raw profile's records and names say about its binary.

// A record that may need a detail.
struct raw_candidate {
	uint32_t position, function;
	uint16_t num_sites[VALUE_KINDS]; // With any, it has a value block.
	bool is_irregular;
	bool is_special; // It is irregular, or has a bitmap or uniform counters.
};

static inline bool raw_has_value_block(const struct raw_candidate *candidate)
{
	return candidate->num_sites[0] | candidate->num_sites[1] | candidate->num_sites[2];
}

// What all runs of one binary share.
struct raw_binary {
	struct instr_range *ranges;
	struct raw_candidate *candidates;
	size_t num_ranges, num_candidates;
	bool has_value_blocks;
	size_t first_addressed; // The first record with a function address.
	// The records, by the distance of their addresses from that one's. Empty without call
	// sites.
	struct shared_table by_distance;
	struct instr_hash_survey survey;
	uint32_t optional_parts;
	uint32_t id; // From 1, if the binary is kept.
};

// Checks and matches the records, into arena. The caller frees by_distance, also on failure.
bool raw_binary_read(struct raw_binary *binary, const struct raw_module *module,
                     struct instr_reader *reader, struct arena *arena);

// Fills in a special record's bitmap and uniformity. uniform is that section,
// in the host's byte order.
bool raw_special_read(const struct raw_module *module, unaligned_u64 *uniform,
                      struct instr_detail *detail, struct arena *arena, struct error *err);

// raw_known.c: the binaries whose runs were met before, by fingerprint. Threads share it.
// A binary is kept from its second run on, so that one-off test programs cost no memory.

struct known_binaries {
	os_mutex lock;
	struct table by_fingerprint;
	VECTOR(struct binary_entry) entries;
	size_t bytes;
};

void known_binaries_free(struct known_binaries *known);

// The module's binary, which lasts as long as the reader. NULL if it is not kept, and also if the
// module is damaged: that sets its error.
const struct raw_binary *known_binaries_find(struct instr_reader *reader,
                                             const struct raw_module *module);

// raw.c: reads a raw file, which is one or more profiles as programs write them.

struct instr_reader {
	struct instr_read_options options;
	struct instr_dictionary dictionary;
	struct known_chunks chunks;
	struct known_binaries binaries;
};

bool instr_raw_read(struct instr_reader *reader, const struct input *in, struct arena *arena,
                    struct instr_file *file, struct error *err);

// raw_header.c: finds the sections of one profile in a raw file.

// Checks that every section lies inside the file, and leaves c at the value blocks, in the
// profile's byte order.
bool raw_header_read(struct cursor *c, struct raw_module *module);

// Whether another profile starts at c, after any padding.
bool raw_header_follows(struct cursor c);

// raw_values.c: the details of one run: its values, with addresses turned into name hashes, and
// what its special records have.

// c is at the value blocks, unless the part lacks them. uniform is as for raw_special_read.
bool raw_details_read(struct cursor *c, const struct raw_module *module,
                      const struct raw_binary *binary, unaligned_u64 *uniform, struct pool *pool,
                      struct arena *arena, struct instr_part *part);

// text.c: reads the text format.

bool instr_text_read(struct span text, struct arena *arena, struct instr_file *file,
                     struct error *err);
