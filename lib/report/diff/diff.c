#include "report/diff/diff.h"

#include "report/diff/internal.h"
#include "symbol/demangle.h"
#include <math.h>
#include <stdlib.h>

#define SPARE_ITEMS 64

static int item_order(const void *first, const void *second)
{
	const struct diff_item *a = first, *b = second;
	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	int order = span_compare(diff_subject(a)->symbol, diff_subject(b)->symbol);
	return order ? order : compare_u64(diff_subject(a)->hash, diff_subject(b)->hash);
}

static void sort_and_cut(struct diff_list *list, uint64_t most)
{
	if (list->items.count)
		qsort(list->items.items, list->items.count, sizeof *list->items.items, item_order);
	if (most && list->items.count > most)
		list->items.count = (size_t)most;
}

static void add_item(struct diff *diff, enum diff_class class, struct diff_item item)
{
	struct diff_list *list = &diff->lists[class];
	uint64_t most = diff->options->top_n;
	// Once a list has been cut, its last place shuts out nearly all that follow.
	bool was_cut = list->count > list->items.count;
	list->count++;
	list->base_weight = saturating_sum(list->base_weight, item.base ? item.base->weight : 0);
	list->test_weight = saturating_sum(list->test_weight, item.test ? item.test->weight : 0);
	if (was_cut && (item.rank < list->items.items[most - 1].rank ||
	                item_order(&item, &list->items.items[most - 1]) > 0))
		return;
	*vector_push(&list->items) = item;
	if (most && list->items.count > SPARE_ITEMS && list->items.count / 2 > most)
		sort_and_cut(list, most);
}

static void classify_pair(struct diff *diff, const struct view_function *base,
                          const struct view_function *test, bool is_remapped)
{
	double before = diff_share(diff->base, base), after = diff_share(diff->test, test);
	struct diff_item item = {base, test, MAX(before, after)};
	if (!diff_same_shape(base, test))
		add_item(diff, DIFF_CHANGED, item);
	if (base->ran != test->ran)
		add_item(diff, test->ran ? DIFF_NEWLY_RUN : DIFF_NO_LONGER_RUN, item);
	if (is_remapped)
		add_item(diff, DIFF_REMAPPED, item);
	if (before != after)
		add_item(diff, DIFF_MOVED, (struct diff_item){base, test, fabs(after - before)});
}

static void classify(struct diff *diff, const struct diff_pairs *pairs)
{
	for (size_t i = 0; i < diff->test->num_functions; i++) {
		const struct view_function *test = &diff->test->functions[i];
		uint32_t partner = pairs->partners[i];
		if (partner == DIFF_UNPAIRED)
			add_item(diff, DIFF_ADDED,
			         (struct diff_item){NULL, test, diff_share(diff->test, test)});
		else
			classify_pair(diff, &diff->base->functions[partner], test,
			              pairs->base_states[partner] == PAIRED_BY_REMAPPING);
	}
	for (size_t i = 0; i < diff->base->num_functions; i++) {
		const struct view_function *base = &diff->base->functions[i];
		if (pairs->base_states[i] == PAIRED_NOT)
			add_item(diff, DIFF_REMOVED,
			         (struct diff_item){base, NULL, diff_share(diff->base, base)});
	}
}

void diff_views(struct diff *diff, const struct view *base, const struct view *test,
                const struct diff_options *options, struct pool *pool)
{
	*diff = (struct diff){base, test, options};
	CLEANUP(diff_pairs_free) struct diff_pairs pairs = {0};
	diff_pair(&pairs, base, test, options->remapping, pool);
	diff->overlap = diff_overlap(base, test, &pairs, pool);
	classify(diff, &pairs);
	for (size_t i = 0; i < DIFF_CLASSES; i++)
		sort_and_cut(&diff->lists[i], options->top_n);
	diff->stale = diff_percent(saturating_sum(diff->lists[DIFF_CHANGED].base_weight,
	                                          diff->lists[DIFF_REMOVED].base_weight),
	                           base->weight);
}

void diff_free(struct diff *diff)
{
	for (size_t i = 0; i < DIFF_CLASSES; i++)
		vector_free(&diff->lists[i].items);
}

struct span diff_name(const struct diff *diff, const struct view_function *function,
                      struct buffer *scratch)
{
	scratch->size = 0;
	return diff->options->demangle && demangle_put(scratch, function->symbol)
	               ? buffer_span(scratch)
	               : function->symbol;
}
