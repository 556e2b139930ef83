// transform.h: changes to a whole sample profile.
// Those that add functions up give their folder, which tells whether anything was lost.
#pragma once
#include "base/context.h"
#include "merge/filter.h"
#include "model/renames.h"
#include "model/sample/fold.h"

void sample_warn_of(struct sample_folder outcome, const struct context *context, const char *path);

// These three rewrite the trees in place, and may run beside each other on profiles that share
// their names. Hashes and symbols are not renamed.
struct sample_folder sample_rename(struct sample_profile *profile, const struct renames *renames);
struct sample_folder sample_hash_names(struct sample_profile *profile);
struct sample_folder sample_mask_discriminators(struct sample_profile *profile, uint32_t mask);

// The rest want sorted roots, and leave trees that may share parts and must not be added to.

struct sample_cold_options {
	bool trim;       // Drop the roots whose total is below the threshold.
	bool merge;      // Shorten such contexts, and add them up.
	uint64_t frames; // What a shortened context keeps; at least 1.
};

struct sample_folder sample_reduce_cold(struct sample_profile *profile, uint64_t threshold,
                                        struct sample_cold_options options);

// Gives each function one root, with no context and no callees (a context's callees stay).
struct sample_folder sample_flatten(struct sample_profile *profile);

// Turns contexts into inlined callees. With keep_bases, each also counts towards a root.
struct sample_folder sample_nest(struct sample_profile *profile, bool keep_bases);

// Drops the roots whose key does not pass.
void sample_filter(struct sample_profile *profile, struct name_filter *filter);
