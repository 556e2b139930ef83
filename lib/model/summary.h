// summary.h: how a profile's weight is spread over its counts. Instrumentation and sample
// profiles share it.
#pragma once
#include "algo/sort.h"
#include "base/memory.h"

#define SUMMARY_SCALE 1000000 // Cutoffs are in millionths.
#define SUMMARY_CUTOFFS 16
#define SUMMARY_HOT_CUTOFF 990000
#define SUMMARY_COLD_CUTOFF 999999
#define HISTOGRAM_DIRECT 1024

extern const uint32_t summary_default_cutoffs[SUMMARY_CUTOFFS];

// The num_counts largest counts, none below min_count, reach the cutoff's share of the total.
struct summary_row {
	uint64_t cutoff, min_count, num_counts;
};

// A zeroed histogram is empty. Threads fill one each, and histogram_join sums them.
struct histogram {
	uint64_t small[HISTOGRAM_DIRECT]; // Most counts are small, and need no sorting.
	VECTOR(struct sort_item) large;
};

static inline void histogram_add(struct histogram *histogram, uint64_t count)
{
	if (count < HISTOGRAM_DIRECT)
		histogram->small[count]++;
	else
		*vector_push(&histogram->large) = (struct sort_item){.key = count};
}

void histogram_join(struct histogram *histogram, const struct histogram *other);
void histogram_free(struct histogram *histogram);

// Fills a row for each cutoff. They ascend, and none is above SUMMARY_SCALE.
void histogram_rows(struct histogram *histogram, uint64_t total, const uint32_t *cutoffs,
                    size_t count, struct summary_row *rows);
