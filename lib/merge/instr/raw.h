// raw.h: sums raw profiles cell by cell, as the profile runtime does in a %m pool.
// Each module (a program or a library) gets a total of its own. A zeroed sum is empty.
#pragma once
#include "base/context.h"
#include "format/instr/raw_profile.h"

struct raw_sum {
	VECTOR(struct raw_total) totals; // In the order in which their modules were first met.
	VECTOR(struct raw_total_state) states;
	struct table by_shape;
	VECTOR(struct fingerprint) shapes; // Of the known layouts.
	struct table shape_by_layout;
	struct arena arena;
};

// True if a count overflowed.
bool raw_sum_add(struct raw_sum *sum, const struct raw_profile *profile, uint64_t weight);

// Warns of what would keep LLVM from reading the totals as one file.
void raw_sum_check(const struct raw_sum *sum, const struct context *context);

void raw_sum_free(struct raw_sum *sum);
