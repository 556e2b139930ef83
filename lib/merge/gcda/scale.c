#include "merge/gcda/gcda.h"

#include "model/gcda/gcda.h"

int64_t gcda_scale_count(const struct gcda_scale *scale, int64_t count)
{
	if (scale->method == GCDA_BY_FACTOR) {
		float product = (float)count * scale->factor;
		if (product >= 0x1p63F)
			return INT64_MAX;
		return product < -0x1p63F ? INT64_MIN : (int64_t)product;
	}
	if (scale->method == GCDA_BY_FRACTION)
		count = gcda_add(count, scale->denominator / 2) / scale->denominator;
	return (int64_t)((uint64_t)count * scale->numerator);
}
