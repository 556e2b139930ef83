// instr.h: sums and transforms instrumentation profiles.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "base/context.h"
#include "base/error.h"
#include "format/instr/raw_sum.h"
#include "format/llvm_release.h"
#include "merge/filter.h"
#include "model/instr/file.h"
#include "model/instr/instr.h"
#include "model/renames.h"

// record.c: the plain rule for adding one record to another.

struct instr_rules {
	uint64_t counter_limit;
	bool has_pseudo_counts;
	// LLVM forgets the weight of a value that is new to its site. Only --llvm=N repeats that.
	bool forgets_weight;
};

// release is NULL if the user named none.
struct instr_rules instr_rules_for(const struct llvm_release *release);

// Each step gives its first warning, or this.
#define INSTR_NO_WARNING WARNING_SORTS

// Makes a record that was met for the first time own its counters and extras, and weights them.
enum warning_sort instr_record_adopt(struct instr_record *record, uint64_t weight,
                                     const struct instr_rules *rules, struct arena *arena);

// Adds a record of the same name and hash. Where they do not fit, the sum stays.
enum warning_sort instr_record_add(struct instr_record *sum, const struct instr_record *record,
                                   uint64_t weight, const struct instr_rules *rules,
                                   struct arena *arena);

// Whether adding one to the other could give no mismatch.
bool instr_record_fits(const struct instr_record *a, const struct instr_record *b);

// LLVM's words for a warning, which callers match.
const char *instr_warning_text(enum warning_sort sort);

// Warns of each memory-size site that lists one size twice, which compilers reject.
void instr_warn_of_repeated_sizes(const struct instr_profile *profile,
                                  const struct context *context);

// instr.c: the sum of instrumentation profiles: records, flags, binary ids, vtables and traces.

#define INSTR_DEFAULT_TRACES 100
#define INSTR_DEFAULT_TRACE_LENGTH 10000

struct instr_sum_options {
	const struct llvm_release *release; // NULL if the user named none.
	struct instr_dictionary *dictionary;
	uint64_t trace_capacity, longest_trace;
	bool keeps_vtable_names;
};

#define INSTR_SHARDS 64

// One input of the sum. All its parts are matched with the sum's dictionary.
struct instr_addend {
	const struct instr_file *file;
	uint64_t weight;
	const char *path;
	struct instr_slice *slices; // Its ranges, grouped by the shard of the sum that takes them.
	size_t shard_starts[INSTR_SHARDS + 1];
};

// Fills in the slices. It runs on any thread.
void instr_addend_prepare(struct instr_addend *addend, struct arena *arena);

struct instr_sum;

// It borrows the context and the dictionary.
struct instr_sum *instr_sum_new(const struct instr_sum_options *options,
                                const struct context *context);
void instr_sum_free(struct instr_sum *sum);

// Raises the limits and keeps the optional parts that the total of an --append has. Call it first.
void instr_sum_make_room(struct instr_sum *sum, const struct instr_profile *total);

// Takes all of a file but its records, or refuses it whole if its flags do not fit. Call it for
// each file in order, and then instr_sum_add_records for those it took.
bool instr_sum_accept(struct instr_sum *sum, const struct instr_addend *addend, struct error *err);
void instr_sum_add_records(struct instr_sum *sum, const struct instr_addend *const *addends,
                           size_t count);

// Ends the sum. The profile lives as long as it does, and the caller may change it.
struct instr_profile *instr_sum_finish(struct instr_sum *sum);

// lookup.c: finds records by name and hash where they lie. A zeroed lookup is empty.

struct instr_lookup {
	struct instr_record *records;
	struct table first_by_name;
	struct table others; // The further hashes of a name, which are rare.
};

// It borrows the records. One that repeats a name and hash is added to the first, as in a merge,
// and that one then owns its data in arena. So do all if adopts_all, which also cuts their sites
// to the limit.
void instr_lookup_init(struct instr_lookup *lookup, struct instr_record *records, size_t count,
                       bool adopts_all, struct arena *arena);

// NULL if there is none. *has_name tells whether any record has the name.
struct instr_record *instr_lookup_find(const struct instr_lookup *lookup, uint64_t name_ref,
                                       uint64_t hash, bool *has_name);

void instr_lookup_free(struct instr_lookup *lookup);

// prefix.c: rewrites the source paths in the names of static functions and vtables.

struct prefix_rule {
	struct span old_start, new_start;
};

// A zeroed map has no rules. It owns the new names, so it must outlive the profile.
struct prefix_map {
	VECTOR(struct prefix_rule) rules;
	struct renames renames;
	struct arena arena;
};

// Borrows rules of the form "OLD=NEW". As in a compiler's -ffile-prefix-map, the last rule that
// fits wins.
bool prefix_map_init(struct prefix_map *map, const char *const *rules, size_t count,
                     struct error *err);

// Sites and traces hold only hashes, so the map must hear of the names that have no record.
void prefix_map_learn(struct prefix_map *map, const struct span *names, size_t count);

// Renames all through a finished sum, and adds up what has come to share a name.
// False if no name changed.
bool prefix_map_apply(struct prefix_map *map, struct instr_profile *profile,
                      const struct instr_rules *rules, const struct context *context);

void prefix_map_free(struct prefix_map *map);

// prune.c: drops functions from a finished sum. The others keep their order.

// Keeps the names that the filter keeps, and notes how many it dropped.
void instr_prune_by_name(struct instr_profile *profile, struct name_filter *filter,
                         const struct context *context);

// Drops each name whose records all have only zero counters and zero bitmaps.
void instr_prune_unrun(struct instr_profile *profile);

// raw.c: sums raw profiles cell by cell, as the profile runtime does in a %m pool.
// Each module (a program or a library) gets a total of its own. A zeroed sum is empty.

struct raw_sum {
	VECTOR(struct raw_total) totals; // In the order in which their modules were first met.
	VECTOR(struct raw_total_state) states;
	struct table by_shape;
	VECTOR(struct fingerprint) shapes; // Of the binaries that have ids.
	struct table shape_by_binary;
	struct arena arena;
};

// True if a count overflowed.
bool raw_sum_add(struct raw_sum *sum, const struct raw_profile *profile, uint64_t weight);

// Warns of what would keep LLVM from reading the totals as one file.
void raw_sum_check(const struct raw_sum *sum, const struct context *context);

void raw_sum_free(struct raw_sum *sum);

// subtract.c: takes the counts of one finished sum off another, floored at zero.

// Every function stays in the profile, and so do its traces and binary ids. It is an error if
// the two count different things. path names other in messages.
bool instr_subtract(struct instr_profile *profile, const struct instr_profile *other,
                    const char *path, const struct context *context, struct error *err);
