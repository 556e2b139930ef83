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

const char *const diff_gate_flags[DIFF_GATES] = {"min-overlap", "max-stale", "max-untrained"};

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

static void add_to_tables(struct diff *diff, const struct view_function *base,
                          const struct view_function *test, bool ran_in_base)
{
	if (!diff_wants(diff, DIFF_TOP) && !diff_wants(diff, DIFF_NEVER_RUN))
		return;
	struct diff_item item = {base, test,
	                         diff->test.view->is_program ? diff_share(&diff->base, base)
	                                                     : diff_share(&diff->test, test)};
	if (diff_wants(diff, DIFF_TOP) && item.rank > 0)
		add_item(diff, DIFF_TOP, item);
	if (diff_wants(diff, DIFF_NEVER_RUN) && test && !ran_in_base)
		add_item(diff, DIFF_NEVER_RUN, item);
}

static void classify_pair(struct diff *diff, const struct view_function *base,
                          const struct view_function *test, bool is_remapped)
{
	double before = diff_share(&diff->base, base), after = diff_share(&diff->test, test);
	bool has_counts = !diff->test.view->is_program;
	struct diff_item item = {base, test, MAX(before, after)};
	if (!diff_same_shape(base, test))
		add_item(diff, DIFF_CHANGED, item);
	if (is_remapped)
		add_item(diff, DIFF_REMAPPED, item);
	if (has_counts && base->ran != test->ran)
		add_item(diff, test->ran ? DIFF_NEWLY_RUN : DIFF_NO_LONGER_RUN, item);
	if (has_counts && before != after)
		add_item(diff, DIFF_MOVED, (struct diff_item){base, test, fabs(after - before)});
	add_to_tables(diff, base, test, base->ran);
}

// The functions that ran inlined in a view. They are listed when they are first asked for.
struct inlined {
	const struct view *view;
	struct table keys;
	bool is_listed;
};

static bool ran_inlined(struct inlined *inlined, const struct view_function *function)
{
	const struct view *view = inlined->view;
	if (!inlined->is_listed && view->provider->list_inlined)
		view->provider->list_inlined(view->source, &inlined->keys);
	inlined->is_listed = true;
	return table_get(&inlined->keys, function->key) != TABLE_ABSENT;
}

// A function that the other side has inlined is neither added nor removed.
static void classify_single(struct diff *diff, enum diff_class class,
                            const struct view_function *function, struct inlined *other)
{
	bool is_inlined = ran_inlined(other, function);
	struct diff_item item =
		class == DIFF_ADDED
			? (struct diff_item){NULL, function, diff_share(&diff->test, function)}
			: (struct diff_item){function, NULL, diff_share(&diff->base, function)};
	add_item(diff, is_inlined ? DIFF_INLINED : class, item);
	add_to_tables(diff, item.base, item.test, is_inlined);
}

static void classify(struct diff *diff, const struct diff_pairs *pairs)
{
	const struct view *base = diff->base.view, *test = diff->test.view;
	struct inlined in_base = {base}, in_test = {test};
	for (size_t i = 0; i < test->num_functions; i++) {
		uint32_t partner = pairs->partners[i];
		if (!diff->test.chosen[i])
			continue;
		if (partner == DIFF_UNPAIRED)
			classify_single(diff, DIFF_ADDED, &test->functions[i], &in_base);
		else
			classify_pair(diff, &base->functions[partner], &test->functions[i],
			              pairs->base_states[partner] == PAIRED_BY_REMAPPING);
	}
	for (size_t i = 0; i < base->num_functions; i++)
		if (pairs->base_states[i] == PAIRED_NOT && diff->base.chosen[i])
			classify_single(diff, DIFF_REMOVED, &base->functions[i], &in_test);
	table_free(&in_base.keys);
	table_free(&in_test.keys);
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
	if (view_question_filters(diff->options->question) && !diff->base.count &&
	    !diff->test.count)
		return "no function is chosen";
	if (!diff->base.weight)
		return "the base has no counts";
	bool has_test = gate == DIFF_MAX_STALE ? diff->test.count : diff->test.weight;
	return has_test ? NULL : "the test has no counts";
}

static void judge(struct diff *diff, enum diff_gate gate)
{
	const struct diff_list *lists = diff->lists;
	const char *flag = diff_gate_flags[gate], *lack = why_nothing_to_compare(diff, gate);
	char *miss = diff->misses[gate];
	size_t room = sizeof diff->misses[gate];
	double figure = diff->figures[gate], limit = diff->options->limits[gate];
	int digits = digits_for(figure, limit);
	if (lack)
		snprintf(miss, room, "--%s has nothing to compare: %s", flag, lack);
	else if (gate == DIFF_MIN_OVERLAP && figure < limit)
		snprintf(miss, room, "the overlap is %.*f%%, below --%s=%.15g", digits, figure,
		         flag, limit);
	else if (gate == DIFF_MAX_STALE && figure > limit)
		snprintf(miss, room,
		         "%.*f%% of the base's weight is stale, above --%s=%.15g (functions "
		         "changed: "
		         "%" PRIu64 ", removed: %" PRIu64 ")",
		         digits, figure, flag, limit, lists[DIFF_CHANGED].count,
		         lists[DIFF_REMOVED].count);
	else if (gate == DIFF_MAX_UNTRAINED && figure > limit)
		snprintf(miss, room,
		         "%.*f%% of the test's weight is in functions that never ran in the base, "
		         "above "
		         "--%s=%.15g (--never-run lists them)",
		         digits, figure, flag, limit);
}

static bool check_comparable(const struct view *base, const struct view *test,
                             const struct diff_options *options, struct error *err)
{
	const char *const paths[] = {options->base_path, options->test_path};
	if (base->num_functions && test->num_functions && base->has_contexts != test->has_contexts)
		return error_about(err, paths[test->has_contexts], ERROR_INCOMPATIBLE,
		                   "only this profile has contexts; flatten both with merge "
		                   "--convert-sample-profile-layout=flat");
	if (options->remapping && (base->lacks_names || test->lacks_names))
		return error_about(
			err, paths[!base->lacks_names], ERROR_USAGE,
			"--symbol-remapping needs the names of the functions, which this profile "
			"lacks");
	return true;
}

// A pair is known by its name in the test.
static void borrow_names(const struct view *base, struct view *test, const struct diff_pairs *pairs)
{
	for (size_t i = 0; i < test->num_functions; i++) {
		uint32_t partner = pairs->partners[i];
		if (test->functions[i].lacks_name && partner != DIFF_UNPAIRED &&
		    !base->functions[partner].lacks_name)
			test->functions[i].name = base->functions[partner].name;
	}
}

// A filter never parts a pair.
static bool choose(struct diff *diff, const struct view *base, const struct view *test,
                   const struct diff_pairs *pairs, struct pool *pool, struct error *err)
{
	const struct diff_options *options = diff->options;
	if (!view_choose(&diff->base, base, options->question, pool, err))
		return error_in_file(err, options->base_path);
	if (!view_choose(&diff->test, test, options->question, pool, err))
		return error_in_file(err, options->test_path);
	if (!view_question_filters(options->question))
		return true;
	for (size_t i = 0; i < test->num_functions; i++)
		if (pairs->partners[i] != DIFF_UNPAIRED)
			diff->base.chosen[pairs->partners[i]] = diff->test.chosen[i];
	view_choice_sum_up(&diff->base);
	return true;
}

static void set_figures(struct diff *diff, const struct diff_pairs *pairs, struct pool *pool)
{
	const struct diff_list *lists = diff->lists;
	uint64_t stale =
		saturating_sum(lists[DIFF_CHANGED].base_weight, lists[DIFF_REMOVED].base_weight);
	uint64_t untrained =
		saturating_sum(lists[DIFF_ADDED].test_weight, lists[DIFF_NEWLY_RUN].test_weight);
	bool has_counts = !diff->test.view->is_program;
	diff->figures[DIFF_MAX_STALE] = view_percent(stale, diff->base.weight);
	diff->figures[DIFF_MIN_OVERLAP] =
		has_counts ? diff_overlap(&diff->base, &diff->test, pairs, pool) : NAN;
	diff->figures[DIFF_MAX_UNTRAINED] =
		has_counts ? view_percent(untrained, diff->test.weight) : NAN;
}

bool diff_views(struct diff *diff, const struct view *base, struct view *test,
                const struct diff_options *options, struct pool *pool, struct error *err)
{
	*diff = (struct diff){.options = options};
	if (!check_comparable(base, test, options, err))
		return false;
	CLEANUP(diff_pairs_free) struct diff_pairs pairs = {0};
	diff_pair(&pairs, base, test, options->remapping, pool);
	borrow_names(base, test, &pairs);
	if (!choose(diff, base, test, &pairs, pool, err))
		return false;
	classify(diff, &pairs);
	for (size_t i = 0; i < DIFF_CLASSES; i++)
		sort_and_cut(&diff->lists[i], options->top_n);
	set_figures(diff, &pairs, pool);
	for (enum diff_gate gate = 0; gate < DIFF_GATES; gate++)
		if (options->has_limit[gate])
			judge(diff, gate);
	return true;
}

void diff_free(struct diff *diff)
{
	for (size_t i = 0; i < DIFF_CLASSES; i++)
		vector_free(&diff->lists[i].items);
	view_choice_free(&diff->base);
	view_choice_free(&diff->test);
}

struct span diff_name(const struct diff *diff, const struct view_function *function,
                      struct buffer *scratch)
{
	scratch->size = 0;
	return diff->options->demangle && demangle_put(scratch, function->name)
	               ? buffer_span(scratch)
	               : function->name;
}
