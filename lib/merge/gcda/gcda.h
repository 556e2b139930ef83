// gcda.h: sums and scales the .gcda files of one object.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "model/gcda/gcda.h"

// Value profiles depend on which side is added to which, and the two modes differ in that.
enum gcda_mode {
	// The sum so far is added to each later input. Files of another build are refused.
	GCDA_AS_RUNTIME,
	// Each later input is added to the first. Stamps and line checksums may differ, and a
	// function or a file that has changed is left out.
	GCDA_AS_GCOV_TOOL,
};

// What a merge left out.
struct gcda_losses {
	bool other_function_count, drops_unknown_records;
	size_t changed_functions, callee_conflicts;
};

// Adds next to sum, which may hold no data yet. next is used up, but must still be freed.
// A refusal leaves sum as it was.
bool gcda_merge(struct gcda_file *sum, struct gcda_file *next, enum gcda_mode mode,
                struct gcda_losses *losses, struct error *err);

// Does what gcda_merge does with GCDA_AS_RUNTIME, for a run that was read against sum.
void gcda_add_run(struct gcda_file *sum, const struct gcda_run *run);

// Warns of the losses from adding the input at path, and enters them in the context's account.
void gcda_record_losses(const struct context *context, const char *path,
                        const struct gcda_losses *losses);

struct gcda_scale {
	enum {
		GCDA_BY_WEIGHT,   // As if the program had run `numerator` times as often.
		GCDA_BY_FRACTION, // Divides first, rounding to the nearest, as gcov-tool does.
		GCDA_BY_FACTOR,   // In single precision and truncated, as gcov-tool does.
	} method;
	uint64_t numerator;
	int64_t denominator; // Above 0.
	float factor;        // Finite, and not below 0.
};

void gcda_scale(struct gcda_file *file, const struct gcda_scale *scale);

// The scale that brings the tree's largest arc counter to new_max.
struct gcda_scale gcda_scale_to_max(const struct gcda_tree *tree, uint64_t new_max);

// Makes the file what `weight` times its runs would have left.
void gcda_weigh(struct gcda_file *file, uint64_t weight);
