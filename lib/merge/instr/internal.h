// internal.h: what the files of this folder share.
#pragma once
#include "algo/random.h"
#include "base/arena.h"
#include "base/memory.h"
#include "format/llvm_release.h"
#include "merge/instr/instr.h"

// site.c: the values of one site. A stored site is sorted by falling count, and cut to
// INSTR_SITE_LIMIT. Every sort is stable, because the order of equal counts reaches the output.

// Weights, sorts and cuts a site that was met for the first time, and owns its values.
void instr_site_adopt(struct instr_site *site, uint64_t weight, bool *overflowed);

// Whether equal counts are in the order of their values, so that adding nothing changes nothing.
bool instr_site_is_sorted(struct instr_site site);

// Entries that share a value pair off one to one. Those without a partner get new_weight.
// Equal counts end up in the order of their values.
void instr_site_add(struct instr_site *sum, struct instr_site from, uint64_t weight,
                    uint64_t new_weight, struct arena *arena, bool *overflowed);

// Restores the order of a stored site whose counts were changed.
void instr_site_sort(struct instr_site *site);

// For a stored site.
bool instr_site_repeats_value(struct instr_site site);

// record.c: the parts of the plain rule that records.c uses by themselves.

// Like instr_record_adopt, with the counters copied to that place.
enum warning_sort instr_record_adopt_in(struct instr_record *record, uint64_t *counters,
                                        uint64_t weight, const struct instr_rules *rules,
                                        struct arena *arena);

// The part of instr_record_add that follows the counters.
enum warning_sort instr_record_add_extras(struct instr_record *sum, const struct instr_extras *from,
                                          uint64_t weight, const struct instr_rules *rules,
                                          struct arena *arena);

bool instr_record_has_sorted_sites(const struct instr_record *record);

// records.c: sums the records of matched files, with the result of a loop over instr_record_add.
// Each stripe of functions belongs to a shard. Threads take whole shards, and go through the inputs
// in order, so each function meets its records in that order. Where it cannot change the result, a
// range is added as one array of counters.

struct instr_records;

struct instr_records *instr_records_new(struct instr_dictionary *dictionary,
                                        struct instr_rules rules, const struct context *context);

// Gives the warnings, in input order.
void instr_records_add(struct instr_records *records, const struct instr_addend *const *addends,
                       size_t count);

// Lists the records in the order in which they were first met. Nothing may be added after it.
void instr_records_finish(struct instr_records *records, struct instr_profile *profile);

void instr_records_free(struct instr_records *records);

// lookup.c: builds a lookup record by record.

// Gives the first record with the name and hash of the one at index, which it adds if there is
// none.
struct instr_record *instr_lookup_add(struct instr_lookup *lookup, uint32_t index);

// traces.c: keeps a bounded random sample of temporal traces, the same one as LLVM's.

typedef VECTOR(struct instr_trace) trace_list;

struct trace_reservoir {
	const struct llvm_release *release;
	uint64_t capacity, longest;
	trace_list traces; // It owns their names.
	uint64_t seen;
	struct random random;
};

void trace_reservoir_init(struct trace_reservoir *reservoir, const struct llvm_release *release,
                          uint64_t capacity, uint64_t longest);

// Takes copies of the input's traces. A weight that is not 0 replaces their own.
void trace_reservoir_add(struct trace_reservoir *reservoir, const struct instr_profile *input,
                         uint64_t weight);

void trace_reservoir_free(struct trace_reservoir *reservoir);
