// sample.h: sums and transforms sample profiles.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "merge/filter.h"
#include "model/instr/instr.h"
#include "model/renames.h"
#include "model/sample/sample.h"

// sample.c: the running sum of sample profiles.

// Set profile.names and zero the rest.
struct sample_sum {
	struct sample_profile profile;
	struct table roots, symbols; // Indexes into the profile.
	VECTOR(struct arena) arenas; // One for each thread.
	bool has_complete_input;     // One that is not marked partial.
};

// Adds weight times the profile, which may be changed or emptied. Warnings name path. It fails,
// with nothing added, if the two differ in having contexts or probes.
bool sample_sum_add(struct sample_sum *sum, struct sample_profile *profile, uint64_t weight,
                    const struct context *context, const char *path, struct error *err);

// Fails unless both or neither have contexts, and likewise probes.
bool sample_traits_agree(struct sample_traits earlier, struct sample_traits later,
                         struct error *err);

// Leaves only the profile, for the caller to free.
void sample_sum_finish(struct sample_sum *sum);

// supplement.c: raises the functions that an instrumented run missed and sampling saw.

struct supplement_options {
	const char *path;  // Of the sample profile; NULL for no supplement.
	double zero_share; // With more zero counters than this, a function is marked, not scaled.
	uint64_t least_counters; // A smaller function is left to the inliner.
	uint64_t cold_count; // If not 0, it replaces the instrumentation profile's cold threshold.
};

// The profile must own its records, and the samples have their summary.
void sample_supplement(struct instr_profile *profile, const struct sample_profile *samples,
                       const struct supplement_options *options, const struct context *context);

// rewrite.c: changes names or locations in place, and adds up what then shares a key. These may
// run beside each other on profiles that share their names, so they only return their outcome.

// Hashes and symbols are not renamed.
struct sample_adder sample_rename(struct sample_profile *profile, const struct renames *renames);
struct sample_adder sample_hash_names(struct sample_profile *profile);
struct sample_adder sample_drop_source_files(struct sample_profile *profile);
struct sample_adder sample_mask_discriminators(struct sample_profile *profile, uint32_t mask);

// Warns of an outcome, and records what it lost.
void sample_record_outcome(struct sample_adder outcome, const struct context *context,
                           const char *path);

// select.c and layout.c: these want sorted roots. They leave trees that may share lists, so nothing
// may be added afterwards.

struct sample_cold_options {
	bool trim;       // Drop the roots whose total is below the threshold.
	bool merge;      // Shorten such contexts, and add them up.
	uint64_t frames; // What a shortened context keeps; at least 1.
};

void sample_reduce_cold(struct sample_profile *profile, uint64_t threshold,
                        struct sample_cold_options options, const struct context *context);

// Drops the roots whose key does not pass.
void sample_filter(struct sample_profile *profile, struct name_filter *filter,
                   const struct context *context);

// Gives each function one root, with no context and no callees (a context's callees stay).
void sample_flatten(struct sample_profile *profile, const struct context *context);

// Whether sample_flatten would keep all of it.
bool sample_is_flat(const struct sample_profile *profile);

// Turns contexts into inlined callees. With keep_bases, each also counts towards a root.
void sample_nest(struct sample_profile *profile, bool keep_bases, const struct context *context);
