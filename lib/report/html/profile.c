#include "report/html/internal.h"

// The curve's axis is logarithmic: each of its points lies this fraction past the one before.
#define CURVE_STEP 24

static void put_summary(struct json *json, const struct view *view)
{
	json_string(json, "kind", profile_kind_name(view->provider->kind));
	json_string(json, "unit", view->provider->unit);
	json_bool(json, "lacksNames", view->lacks_names);
	json_bool(json, "hasContexts", view->has_contexts);
	json_number(json, "functions", view->num_functions);
	json_number(json, "ran", view->num_ran);
	html_count(json, "weight", view->weight);
	json_begin_array(json, "figures");
	for (size_t i = 0; i < view->num_figures; i++) {
		json_begin_array(json, NULL);
		json_string(json, NULL, view->figures[i].key);
		json_string(json, NULL, view->figures[i].title);
		html_count(json, NULL, view->figures[i].value);
		json_end_array(json);
	}
	json_end_array(json);
}

// Pairs of a number of functions, the heaviest ones, and the weight that they hold.
static void put_curve(struct json *json, const struct view *view, const view_list *ranked)
{
	json_begin_array(json, "curve");
	uint64_t held = 0;
	for (size_t rank = 1, next = 1; held < view->weight; rank++) {
		held = saturating_sum(held, view->functions[ranked->items[rank - 1]].weight);
		if (rank < next && held < view->weight)
			continue;
		json_begin_array(json, NULL);
		json_number(json, NULL, rank);
		html_count(json, NULL, held);
		json_end_array(json);
		next = rank + 1 + rank / CURVE_STEP;
	}
	json_end_array(json);
}

// Pairs of a percentage and the fewest functions that hold as much of the weight.
static void put_milestones(struct json *json, const struct view *view, const view_list *ranked)
{
	static const uint32_t percentages[] = {50, 90, 99};
	json_begin_array(json, "milestones");
	uint64_t held = 0;
	for (size_t i = 0, rank = 0; view->weight && i < COUNT_OF(percentages); i++) {
		while (view->weight - held > fraction_of(view->weight, 100 - percentages[i], 100))
			held = saturating_sum(held, view->functions[ranked->items[rank++]].weight);
		json_begin_array(json, NULL);
		json_number(json, NULL, percentages[i]);
		json_number(json, NULL, rank);
		json_end_array(json);
	}
	json_end_array(json);
}

static void keep_names_with(const struct view *view, view_list *list, struct span part)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++)
		if (span_contains(view->functions[list->items[i]].name, part))
			list->items[kept++] = list->items[i];
	list->count = kept;
}

void html_write(const struct view *view, const struct html_options *options, struct pool *pool,
                struct output *out)
{
	CLEANUP(vector_free) view_list list = view_select(view, NULL);
	view_sort_by_weight(view, &list, pool);
	struct json json = html_begin_page(html_profile_page, &out->pending);
	html_name(&json, "title", span_of(options->title));
	put_summary(&json, view);
	put_curve(&json, view, &list);
	put_milestones(&json, view, &list);
	if (options->part) {
		html_name(&json, "part", span_of(options->part));
		keep_names_with(view, &list, span_of(options->part));
	}
	html_put_trees(&json, view, &list, options->part, pool);
	if (html_ranks_by_largest(view, options))
		view_sort_by_largest_count(view, &list, pool);
	html_put_tables(&json, view, &list, options);
	html_end_page(html_profile_page, &json);
}
