// scale.h: the factors by which counts are multiplied.
#pragma once
#include "base/common.h"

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
