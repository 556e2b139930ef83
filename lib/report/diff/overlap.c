#include "report/diff/internal.h"

#include <math.h>

#define PIECE_FUNCTIONS 8192
#define PREFETCH_AHEAD 16
#define ROUNDING 1e-9
#define WHOLE 0x1p60 // A share of 1 as an integer: sums of those do not depend on their order.

// The sum, over pairs of counts, of the smaller of their shares. It is kept as two integers, so
// that it is exact, and the same in any order.
struct common {
	double base_total, test_total;
	uint64_t from_base, from_test;
};

static inline void common_add(struct common *common, uint64_t base, uint64_t test)
{
	bool base_is_less = (double)base * common->test_total <= (double)test * common->base_total;
	common->from_base = saturating_sum(common->from_base, base_is_less ? base : 0);
	common->from_test = saturating_sum(common->from_test, base_is_less ? 0 : test);
}

static double common_share(const struct common *common)
{
	return (double)common->from_base / common->base_total +
	       (double)common->from_test / common->test_total;
}

// Some of a function's counts.
struct count_range {
	const struct view_function *function;
	size_t at, end;
};

static void add_by_place(struct common *common, struct count_range a, struct count_range b)
{
	while (a.at < a.end && b.at < b.end) {
		int order =
			compare_u64(a.function->places[a.at].spot, b.function->places[b.at].spot);
		if (!order)
			common_add(common, a.function->counts[a.at], b.function->counts[b.at]);
		a.at += order <= 0;
		b.at += order >= 0;
	}
}

// Moves on to the counts of the next context, and gives their sum.
static uint64_t next_context(struct count_range *range)
{
	const struct view_function *function = range->function;
	uint64_t sum = 0;
	for (range->at = range->end;
	     range->end < function->num_counts &&
	     function->places[range->end].context == function->places[range->at].context;
	     range->end++)
		sum = saturating_sum(sum, function->counts[range->end]);
	return sum;
}

// The measure for samples: in each context, the overlap within the function, less the part by
// which its share moved, weighted by its mean share.
static uint64_t similarity(const struct common *whole, const struct view_function *base,
                           const struct view_function *test)
{
	uint64_t sum = 0;
	struct count_range a = {base}, b = {test};
	uint64_t in_base = next_context(&a), in_test = next_context(&b);
	while (a.at < a.end && b.at < b.end) {
		int order = compare_u64(base->places[a.at].context, test->places[b.at].context);
		if (!order && in_base && in_test) {
			struct common inner = {(double)in_base, (double)in_test};
			add_by_place(&inner, a, b);
			double before = inner.base_total / whole->base_total;
			double after = inner.test_total / whole->test_total;
			double share = common_share(&inner) * (1 - fabs(before - after)) *
			               (before + after) / 2;
			sum = saturating_sum(sum, (uint64_t)(MIN(MAX(share, 0), 1) * WHOLE));
		}
		in_base = order <= 0 ? next_context(&a) : in_base;
		in_test = order >= 0 ? next_context(&b) : in_test;
	}
	return sum;
}

struct score {
	struct common common;
	uint64_t similarity;
};

struct scoring {
	const struct view_choice *base, *test;
	const struct diff_pairs *pairs;
	struct score *scores; // One for each piece.
};

static void score_pair(struct score *score, const struct view_function *base,
                       const struct view_function *test, bool by_context)
{
	if (by_context)
		score->similarity =
			saturating_sum(score->similarity, similarity(&score->common, base, test));
	else if (base->places)
		add_by_place(&score->common, (struct count_range){base, 0, base->num_counts},
		             (struct count_range){test, 0, test->num_counts});
	else if (diff_same_shape(base, test))
		for (size_t i = 0; i < MIN(base->num_counts, test->num_counts); i++)
			if (base->counts[i] && test->counts[i])
				common_add(&score->common, base->counts[i], test->counts[i]);
}

static void prefetch_pair(const struct scoring *scoring, size_t index)
{
	uint32_t partner = scoring->pairs->partners[index];
	if (scoring->test->view->functions[index].weight && partner != DIFF_UNPAIRED) {
		prefetch(scoring->test->view->functions[index].counts);
		prefetch(scoring->base->view->functions[partner].counts);
	}
}

static void score_piece(void *shared, size_t begin, size_t end)
{
	const struct scoring *scoring = shared;
	struct score score = {{(double)scoring->base->weight, (double)scoring->test->weight}};
	for (size_t i = begin; i < end; i++) {
		const struct view_function *test = &scoring->test->view->functions[i];
		if (i + PREFETCH_AHEAD < end)
			prefetch_pair(scoring, i + PREFETCH_AHEAD);
		uint32_t partner = scoring->pairs->partners[i];
		if (test->weight && partner != DIFF_UNPAIRED && scoring->test->chosen[i] &&
		    scoring->base->view->functions[partner].weight)
			score_pair(&score, &scoring->base->view->functions[partner], test,
			           scoring->base->view->provider->kind == KIND_SAMPLE);
	}
	scoring->scores[begin / PIECE_FUNCTIONS] = score;
}

double diff_overlap(const struct view_choice *base, const struct view_choice *test,
                    const struct diff_pairs *pairs, struct pool *pool)
{
	if (!base->weight || !test->weight)
		return base->weight == test->weight ? 100 : 0;
	size_t pieces = divide_up(test->view->num_functions, PIECE_FUNCTIONS);
	CLEANUP(memory_release) struct score *scores = memory_alloc(pieces, sizeof *scores);
	pool_for_ranges(pool, test->view->num_functions, PIECE_FUNCTIONS, score_piece,
	                &(struct scoring){base, test, pairs, scores});
	struct common common = {(double)base->weight, (double)test->weight};
	double share = 0;
	for (size_t i = 0; i < pieces; i++) {
		common.from_base = saturating_sum(common.from_base, scores[i].common.from_base);
		common.from_test = saturating_sum(common.from_test, scores[i].common.from_test);
		share += (double)scores[i].similarity / WHOLE;
	}
	share += common_share(&common);
	return share > 1 - ROUNDING ? 100 : share * 100;
}
