#include "report/html/html.h"

#include "report/html/internal.h"

#define DATA_MARK "<!-- data -->"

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

static void put_row(struct json *json, const struct view_function *function)
{
	uint64_t largest = 0, nonzero = 0;
	for (size_t i = 0; function->weight && function->counts && i < function->num_counts; i++) {
		largest = MAX(largest, function->counts[i]);
		nonzero += function->counts[i] != 0;
	}
	json_begin_array(json, NULL);
	html_name(json, NULL, function->name);
	html_count(json, NULL, function->weight);
	html_count(json, NULL, largest);
	json_number(json, NULL, nonzero);
	json_number(json, NULL, function->num_counts);
	json_number(json, NULL, function->ran);
	if (!span_equal(function->name, function->symbol))
		html_name(json, NULL, function->symbol);
	json_end_array(json);
}

static void put_table(struct json *json, const struct view *view, const view_list *list,
                      uint64_t top_n)
{
	uint64_t most = top_n ? MIN(top_n, list->count) : list->count, folded_weight = 0;
	size_t start = json->out->size, listed = 0;
	json_begin_object(json, "table");
	json_begin_array(json, "rows");
	while (listed < most && html_list_has_room(json, start, listed))
		put_row(json, &view->functions[list->items[listed++]]);
	json_end_array(json);
	for (size_t i = listed; i < list->count; i++)
		folded_weight =
			saturating_sum(folded_weight, view->functions[list->items[i]].weight);
	json_number(json, "folded", list->count - listed);
	html_count(json, "foldedWeight", folded_weight);
	json_end_object(json);
}

static void keep_names_with(const struct view *view, view_list *list, struct span part)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++)
		if (span_contains(view->functions[list->items[i]].name, part))
			list->items[kept++] = list->items[i];
	list->count = kept;
}

static void put_data(struct buffer *out, const struct view *view,
                     const struct html_options *options, struct pool *pool)
{
	CLEANUP(vector_free) view_list list = view_select(view, NULL);
	view_sort_by_weight(view, &list, pool);
	struct json json = json_into(out);
	json.compact = true;
	json_begin_object(&json, NULL);
	html_name(&json, "title", span_of(options->title));
	put_summary(&json, view);
	put_curve(&json, view, &list);
	put_milestones(&json, view, &list);
	if (options->part) {
		html_name(&json, "part", span_of(options->part));
		keep_names_with(view, &list, span_of(options->part));
	}
	put_table(&json, view, &list, options->top_n);
	html_put_scopes(&json, "scopes", view, &list);
	html_put_stacks(&json, "stacks", view, options->part, pool);
	html_put_calls(&json, "calls", view, &list);
	json_end_object(&json);
}

void html_write(const struct view *view, const struct html_options *options, struct pool *pool,
                struct output *out)
{
	const char *page = (const char *)html_page, *mark = strstr(page, DATA_MARK);
	buffer_put(&out->pending, page, (size_t)(mark - page));
	put_data(&out->pending, view, options, pool);
	buffer_put_string(&out->pending, mark + strlen(DATA_MARK "\n"));
}
