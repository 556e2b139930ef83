#include "model/summary.h"

const uint32_t summary_default_cutoffs[SUMMARY_CUTOFFS] = {
	10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
	800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

void histogram_join(struct histogram *histogram, const struct histogram *other)
{
	for (size_t i = 0; i < HISTOGRAM_DIRECT; i++)
		histogram->small[i] += other->small[i];
	for (size_t i = 0; i < other->large.count; i++)
		*vector_push(&histogram->large) = other->large.items[i];
}

void histogram_free(struct histogram *histogram)
{
	vector_free(&histogram->large);
}

// Goes through the groups of equal counts, largest first.
struct descent {
	const struct histogram *histogram;
	size_t large_left, small_left;
};

static bool next_group(struct descent *descent, uint64_t *count, uint64_t *frequency)
{
	const struct sort_item *large = descent->histogram->large.items;
	*frequency = 0;
	if (descent->large_left)
		*count = large[descent->large_left - 1].key;
	for (; descent->large_left && large[descent->large_left - 1].key == *count;
	     descent->large_left--)
		++*frequency;
	while (!*frequency && descent->small_left) {
		*count = --descent->small_left;
		*frequency = descent->histogram->small[*count];
	}
	return *frequency > 0;
}

void histogram_rows(struct histogram *histogram, uint64_t total, const uint32_t *cutoffs,
                    size_t count, struct summary_row *rows)
{
	sort_by_key(histogram->large.items, histogram->large.count);
	struct descent descent = {histogram, histogram->large.count, HISTOGRAM_DIRECT};
	struct summary_row row = {0};
	uint64_t sum = 0, value = 0, frequency;
	for (size_t i = 0; i < count; i++) {
		uint64_t wanted = fraction_of(total, cutoffs[i], SUMMARY_SCALE);
		while (sum < wanted && next_group(&descent, &value, &frequency)) {
			row.min_count = value;
			row.num_counts += frequency;
			sum += value * frequency; // Wraps, as the total does.
		}
		row.cutoff = cutoffs[i];
		rows[i] = row;
	}
}
