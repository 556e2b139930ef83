#include "report/diff/diff.h"

#include "algo/sort.h"
#include "report/diff/internal.h"
#include "symbol/demangle.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define SPARE_ITEMS 64
#define USUAL_DIGITS 3
#define MOST_DIGITS 17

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
	STABLE_SORT(list->items.items, list->items.count, item_order);
	if (most && list->items.count > most)
		list->items.count = (size_t)most;
}

static void add_item(struct diff *diff, enum diff_class class, struct diff_item item)
{
	struct diff_list *list = &diff->lists[class];
	uint64_t most = diff->options->top_n;
	// Once the list has been cut, an item that ranks below its last one need not be kept.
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

// Enough to tell the value from the limit.
static int digits_for(double value, double limit)
{
	int digits = USUAL_DIGITS;
	while (digits < MOST_DIGITS && fabs(value - limit) < pow(10, -digits))
		digits++;
	return digits;
}

// Staleness needs only the shapes of the test's functions, so those need not have run.
static const char *why_nothing_to_compare(const struct diff *diff, enum diff_gate gate)
{
	if (!diff->base->weight)
		return "the base has no counts";
	bool has_test = gate == DIFF_MAX_STALE ? diff->test->num_functions : diff->test->weight;
	return has_test ? NULL : "the test has no counts";
}

static void judge(struct diff *diff, enum diff_gate gate)
{
	static const char *const flags[DIFF_GATES] = {"--min-overlap", "--max-stale"};
	char *miss = diff->misses[gate];
	size_t room = sizeof diff->misses[gate];
	double limit = diff->options->limits[gate];
	const char *lack = why_nothing_to_compare(diff, gate);
	if (lack)
		snprintf(miss, room, "%s has nothing to compare: %s", flags[gate], lack);
	else if (gate == DIFF_MIN_OVERLAP && diff->overlap < limit)
		snprintf(miss, room, "the overlap is %.*f%%, below %s=%.15g",
		         digits_for(diff->overlap, limit), diff->overlap, flags[gate], limit);
	else if (gate == DIFF_MAX_STALE && diff->stale > limit)
		snprintf(miss, room,
		         "%.*f%% of the base's weight is stale, above %s=%.15g (functions changed: "
		         "%" PRIu64 ", removed: %" PRIu64 ")",
		         digits_for(diff->stale, limit), diff->stale, flags[gate], limit,
		         diff->lists[DIFF_CHANGED].count, diff->lists[DIFF_REMOVED].count);
}

static bool check_comparable(const struct diff *diff, struct error *err)
{
	const struct view *base = diff->base, *test = diff->test;
	const char *const paths[] = {diff->options->base_path, diff->options->test_path};
	if (base->num_functions && test->num_functions &&
	    base->has_contexts != test->has_contexts) {
		error_set(err, ERROR_INCOMPATIBLE,
		          "only this profile has contexts; flatten both with merge "
		          "--convert-sample-profile-layout=flat");
		return error_in_file(err, paths[test->has_contexts]);
	}
	if (diff->options->remapping && (base->lacks_names || test->lacks_names)) {
		error_set(err, ERROR_USAGE,
		          "--symbol-remapping needs the names of the functions, which this profile "
		          "lacks");
		return error_in_file(err, paths[!base->lacks_names]);
	}
	return true;
}

bool diff_views(struct diff *diff, const struct view *base, const struct view *test,
                const struct diff_options *options, struct pool *pool, struct error *err)
{
	*diff = (struct diff){base, test, options};
	if (!check_comparable(diff, err))
		return false;
	CLEANUP(diff_pairs_free) struct diff_pairs pairs = {0};
	diff_pair(&pairs, base, test, options->remapping, pool);
	diff->overlap = diff_overlap(base, test, &pairs, pool);
	classify(diff, &pairs);
	for (size_t i = 0; i < DIFF_CLASSES; i++)
		sort_and_cut(&diff->lists[i], options->top_n);
	diff->stale = diff_percent(saturating_sum(diff->lists[DIFF_CHANGED].base_weight,
	                                          diff->lists[DIFF_REMOVED].base_weight),
	                           base->weight);
	for (enum diff_gate gate = 0; gate < DIFF_GATES; gate++)
		if (options->has_limit[gate])
			judge(diff, gate);
	return true;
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
