// summary.h: the totals of a set of instrumentation records. A zeroed summary is empty.
#pragma once
#include "model/instr/instr.h"
#include "model/summary.h"

struct instr_summary {
	uint64_t functions, counters;
	uint64_t largest_first, largest_other; // Of the records' first counters, and of the rest.
	uint64_t total;                        // It wraps.
};

// histogram may be NULL. Gives the record's largest counter.
static inline uint64_t instr_summary_add(struct instr_summary *summary, struct histogram *histogram,
                                         const unaligned_u64 *counters, size_t count)
{
	uint64_t first = counters[0], other = 0, total = first;
	for (size_t i = 1; i < count; i++) {
		other = MAX(other, counters[i]);
		total += counters[i];
	}
	if (histogram && !(first | other))
		histogram->small[0] += count;
	for (size_t i = 0; histogram && (first | other) && i < count; i++)
		histogram_add(histogram, counters[i]);
	summary->functions++;
	summary->counters += count;
	summary->largest_first = MAX(summary->largest_first, first);
	summary->largest_other = MAX(summary->largest_other, other);
	summary->total += total;
	return MAX(first, other);
}

static inline void instr_summary_join(struct instr_summary *summary,
                                      const struct instr_summary *other)
{
	summary->functions += other->functions;
	summary->counters += other->counters;
	summary->largest_first = MAX(summary->largest_first, other->largest_first);
	summary->largest_other = MAX(summary->largest_other, other->largest_other);
	summary->total += other->total;
}
