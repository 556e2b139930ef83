// sample.h: the running sum of sample profiles.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "model/sample/sample.h"

// Set profile.names and zero the rest.
struct sample_sum {
	struct sample_profile profile;
	struct table roots, symbols; // Indexes into the profile.
	struct arena *arenas;        // One for each thread.
	size_t num_arenas;
};

// Adds weight times the profile, which may be changed or emptied. Warnings name path. It fails,
// with nothing added, if the two differ in having contexts or probes.
bool sample_sum_add(struct sample_sum *sum, struct sample_profile *profile, uint64_t weight,
                    const struct context *context, const char *path, struct error *err);

// Fails unless both or neither have contexts, and likewise probes.
bool sample_traits_agree(struct sample_traits earlier, struct sample_traits later,
                         struct error *err);

void sample_sum_free(struct sample_sum *sum);
