// load.h: instrumentation profiles in memory, for reports.
// The records come in pieces, which threads work on side by side. An indexed file is used where it
// lies, and a report that keeps no pieces never holds all of it.
#pragma once
#include "pipeline/driver.h"
#include "reader/instr/instr.h"
#include "reader/memprof/memprof.h"

// Several files are always summed, and an indexed file is a sum already. Of one raw or text file:
enum instr_load_mode {
	LOAD_AS_STORED, // its records in its own order, repeats included;
	LOAD_SUMMED,    // or what a merge makes of them.
};

struct instr_piece {
	struct instr_record *records;
	size_t count;
};

// A zeroed one is safe to free, and so is one that failed to load.
struct instr_loaded {
	struct instr_file file;     // Its profile has all but the records, until instr_load_list.
	struct input input;         // Open if the file is used where it lies.
	struct instr_piece *pieces; // Valid after instr_load_keep.
	size_t num_pieces;
	struct memprof_file memprof; // The MemProf section of one indexed file, if it has one.

	// The rest is the loader's.
	struct pool *pool;
	struct arena arena;
	struct instr_reader *reader;
	struct job *sum;
	struct indexed_table table;
	struct indexed_segment *segments; // NULL unless the file is indexed.
	struct instr_lookup *lookups;
	size_t num_lookups;
};

// Runs on any thread, once for each piece.
typedef void instr_piece_visitor(void *shared, size_t index, struct instr_piece piece);

// The first step. Any bad file is an error, and so is one file alone that is empty.
bool instr_load_open(struct instr_loaded *loaded, struct merge_source *sources, size_t count,
                     enum instr_load_mode mode, const struct context *context, struct error *err);

// Or this, on a zeroed loader: always a sum, in which the tally may let bad files be skipped.
// Without one, any is an error.
bool instr_load_sum(struct instr_loaded *loaded, struct merge_source *sources, size_t count,
                    struct merge_tally *tally, const struct context *context, struct error *err);

// Follow either with one of these three, which check the records and their names.

// A piece lasts only for its visit, but the names of its records stay.
bool instr_load_stream(struct instr_loaded *loaded, instr_piece_visitor *visit, void *shared,
                       struct error *err);

// Keeps the pieces. visit may be NULL.
bool instr_load_keep(struct instr_loaded *loaded, instr_piece_visitor *visit, void *shared,
                     struct error *err);

// Keeps the pieces, and lists all their records in file.profile.
bool instr_load_list(struct instr_loaded *loaded, struct error *err);

// Prepares kept pieces for instr_load_find. It adds records that repeat a name and hash to the
// first.
void instr_load_index(struct instr_loaded *loaded);

// NULL if there is no such record. *has_name tells whether any has the name. Threads may share it.
const struct instr_record *instr_load_find(const struct instr_loaded *loaded, uint64_t name_ref,
                                           uint64_t hash, bool *has_name);

void instr_loaded_free(struct instr_loaded *loaded);
