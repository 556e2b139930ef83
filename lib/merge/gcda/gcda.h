// gcda.h: sums and transforms .gcda files.
#pragma once
#include "base/common.h"
#include "base/context.h"
#include "base/error.h"
#include "model/gcda/gcda.h"

// scale.c: the factors by which counts are multiplied.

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

int64_t gcda_scale_count(const struct gcda_scale *scale, int64_t count);

// gcda.c: sums the .gcda files of one object.

// Value profiles depend on which side is folded into which, and the two differ in that.
enum gcda_manner {
	// The sum so far is folded into each later input. Files of another build are refused.
	GCDA_AS_RUNTIME,
	// Each later input is folded into the first. Stamps and line checksums may differ, and a
	// function or a file that has changed is passed over.
	GCDA_AS_GCOV_TOOL,
};

// What a merge tolerated.
struct gcda_remarks {
	bool other_function_count, drops_unknown_records;
	size_t changed_functions, callee_conflicts;
};

// Adds next to sum, which may hold no data yet. next is used up, but must still be freed.
// A refusal leaves sum as it was.
bool gcda_merge(struct gcda_file *sum, struct gcda_file *next, enum gcda_manner manner,
                struct gcda_remarks *remarks, struct error *err);

void gcda_warn_of_remarks(const struct context *context, const char *path,
                          const struct gcda_remarks *remarks);

void gcda_scale(struct gcda_file *file, const struct gcda_scale *scale);

// Makes the file what `weight` times its runs would have left.
void gcda_weigh(struct gcda_file *file, uint64_t weight);
