// internal.h: what the files of this folder share.
#pragma once
#include "algo/random.h"
#include "base/arena.h"
#include "base/memory.h"
#include "format/llvm_release.h"
#include "merge/instr/instr.h"

// site.c: the values of one site. A stored site is sorted by falling count, and cut to
// INSTR_SITE_LIMIT. Every sort is stable, because the order of equal counts reaches the output.

// Makes the site own its values, and weights, sorts and cuts them.
void instr_site_adopt(struct instr_site *site, uint64_t weight, struct arena *arena,
                      bool *overflowed);

// Entries that share a value pair off one to one. Those without a partner get new_weight.
// Equal counts end up in the order of their values.
void instr_site_add(struct instr_site *sum, struct instr_site from, uint64_t weight,
                    uint64_t new_weight, struct arena *arena, bool *overflowed);

// Restores the order of a stored site whose counts were changed.
void instr_site_sort(struct instr_site *site);

// For a stored site.
bool instr_site_repeats_value(struct instr_site site);

// store.c: the summed records, found by name and hash. A zeroed store is empty.

// A slot is a record's index in the store, under these marks.
// The store still borrows the incoming record's data, and is to adopt it.
#define SLOT_IS_NEW (UINT32_C(1) << 31)
// Neither side has more than counters, and equally many.
#define SLOT_IS_PLAIN (UINT32_C(1) << 30)
// Of a plain record: it has only zeros, or else its counters follow those of the record before
// it, in the input and in the store alike. Either way it needs no add of its own.
#define SLOT_RIDES (UINT32_C(1) << 29)
#define SLOT_INDEX (SLOT_RIDES - 1)

// One thread owns the records of a stripe, and none rides across the end of one.
#define STRIPE_RECORDS 256

struct instr_store {
	VECTOR(struct instr_record) records; // In the order in which they were first met.
	struct table by_key;
	const struct renames *renames; // May be NULL.
};

// Gives each record its slot, or TABLE_ABSENT, and returns how many are absent. Threads may call
// it side by side.
size_t instr_store_find(const struct instr_store *store, const struct instr_record *records,
                        size_t count, uint32_t *slots);

// The same, but it also sets SLOT_IS_PLAIN and SLOT_RIDES.
size_t instr_store_find_and_mark(const struct instr_store *store,
                                 const struct instr_record *records, size_t count, uint32_t *slots);

// Makes room for that many more records.
void instr_store_reserve(struct instr_store *store, size_t more);

// Fills in the slots that are still TABLE_ABSENT, adding the records that are new.
void instr_store_admit(struct instr_store *store, const struct instr_record *records, size_t count,
                       uint32_t *slots);

void instr_store_free(struct instr_store *store);

// lanes.c: adds a batch of parts to the store on several threads.
// The work is divided by function, not by input: each lane goes through all parts in order and
// takes the records that it owns. So every record sees its inputs as a sequential merge would.

// One part, with the store's slot for each of its records.
struct instr_step {
	struct instr_part part; // If it is a run, every record fits its slot and none can overflow.
	uint32_t *slots;
	uint64_t weight;
	const char *path;
	bool copies_names, cannot_overflow;
};

struct instr_lanes {
	const struct context *context;
	struct instr_rules rules;
	struct instr_lane *lanes; // They own the memory of the store's records.
};

void instr_lanes_init(struct instr_lanes *lanes, const struct context *context,
                      struct instr_rules rules);

// A run's counters and bitmap go to its layout; all else goes to the store. Gives the warnings.
void instr_lanes_add(struct instr_lanes *lanes, struct instr_store *store,
                     const struct instr_step *steps, size_t count);

void instr_lanes_free(struct instr_lanes *lanes);

// records.c: sums the records of any number of files, on the fast path where it can.
// Runs of a known layout are summed in that layout with one vector add, and folded into the
// store once, at the end. That is exact while no counter can overflow and every record fits the
// stored one; any other part takes the plain rule.

struct instr_records {
	struct instr_store store;
	struct instr_lanes lanes;
	VECTOR(struct layout_state) layouts; // By layout id.
	uint64_t ceiling; // No counter of the sum exceeds it, even with the layouts folded in.
	bool is_near_overflow;
};

void instr_records_init(struct instr_records *records, const struct context *context,
                        struct instr_rules rules, const struct renames *renames);

void instr_records_add(struct instr_records *records, const struct instr_addend *addends,
                       size_t count);

// Brings the store up to date. The layouts' reader must still be there.
void instr_records_fold(struct instr_records *records);

// Gives the profile its records.
void instr_records_finish(struct instr_records *records, struct instr_profile *profile);

void instr_records_free(struct instr_records *records);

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
