// mapping.h: reads the coverage mapping that clang and rustc put into objects.
#pragma once
#include "algo/span_set.h"
#include "base/pool.h"
#include "model/coverage/regions.h"
#include "object/object.h"
#include "os/os.h"

// mapping.c: gathers the function records of any number of objects, each distinct one once.

// The regions of one function, still encoded.
struct mapping_record {
	uint64_t name_ref, hash; // As in the profile.
	struct span name;        // Empty until mapping_set_name_records, and if no object has it.
	struct span regions;     // Eight more bytes may be read.
	const uint32_t *files;   // For each part, an index into the set's paths.
	uint32_t num_files;
};

// Some records of a set, in an order. Objects that share code have long runs in common.
struct record_run {
	uint32_t first, count;
};

typedef VECTOR(struct record_run) record_runs;

// The names of the functions. They have a lock of their own, to be read beside the records.
struct mapping_names {
	struct arena texts; // For the caller to take over.

	os_mutex lock;
	span_list list;
	VECTOR(struct name_chunk *) chunks;
	struct table index, chunk_index;
	struct arena arena;
};

// Threads may add to it side by side, so the order of its lists is chance.
struct mapping_set {
	VECTOR(struct mapping_record) records;
	struct span_set paths;
	struct mapping_names names;

	const char *compilation_dir;
	struct pool *pool;
	os_mutex lock;
	struct table record_index, name_index, table_index;
	VECTOR(struct record_key) keys; // One for each record.
	uint32_t num_objects;
	VECTOR(struct file_table) tables;
	struct arena arena;
};

// compilation_dir replaces the one that the objects name, unless it is NULL.
void mapping_set_init(struct mapping_set *set, const char *compilation_dir, struct pool *pool);
void mapping_set_free(struct mapping_set *set);

// Ends an error that begins "it lacks".
#define MAPPING_ADVICE                                                                        \
	"a coverage mapping; build with -fprofile-instr-generate -fcoverage-mapping (rustc: " \
	"-C instrument-coverage)"

bool mapping_is_in(const struct object *object);
struct span mapping_names_of(const struct object *object); // Its section of names, as stored.

// Appends the object's records to runs, and copies what is new. Of a fault that several objects
// share, the one of the lowest rank gets the blame. path must outlive the set.
bool mapping_set_add(struct mapping_set *set, const struct object *object, const char *path,
                     size_t rank, record_runs *runs, struct error *err);

// mapping_names.c

// Call it when all objects are added.
bool mapping_set_name_records(struct mapping_set *set, struct error *err);

// mapping_regions.c: decodes a record, and works out its counts.

// Stated limit: the executed test vectors of one MC/DC decision.
#define DECISION_VECTOR_LIMIT 65536

// What the profile holds for the function. Zeroed, it never ran.
struct mapping_counts {
	const unaligned_u64 *counters;
	size_t num_counters;
	struct span bitmap;
	bool has_old_bitmap; // Of clang 18, where a bit's index spells the conditions' values.
};

struct mapping_findings {
	bool has_counters;  // Some region's count is not the constant zero.
	bool is_one_region; // It has no other region of any kind.
	bool lacks_counter; // A region needs one that the profile does not hold.
};

// Room to work in, for one thread. Zeroed is ready.
struct mapping_decoder {
	// They hold the functions. The parts lie apart, as some passes look at nothing else.
	struct arena arena, parts;
	VECTOR(struct expression) expressions;
	VECTOR(uint32_t) stack;
	VECTOR(struct region) regions;
	VECTOR(struct region_branch) branches;
	VECTOR(struct decision_event) events;
	VECTOR(struct part_head) heads;
};

// The function borrows the record's name. The error names no file.
bool mapping_decode(struct mapping_decoder *decoder, const struct mapping_record *record,
                    const struct mapping_counts *counts, struct region_function *function,
                    struct mapping_findings *findings, struct error *err);

// Lets the functions so far outlive the decoder.
void mapping_decoder_hand_over(struct mapping_decoder *decoder, struct arena *arena);
void mapping_decoder_free(struct mapping_decoder *decoder);
