// tables.c: the profile page's functions, allocation contexts and indirect calls.
#include "report/html/internal.h"

#include "algo/sort.h"
#include "io/path.h"

#define LISTED_SITES 100
#define LISTED_TARGETS 4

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

static void put_functions(struct json *json, const struct view *view, const view_list *list,
                          const struct html_options *options)
{
	uint64_t most = options->top_n ? MIN(options->top_n, list->count) : list->count,
		 folded_weight = 0;
	size_t start = json->out->size, listed = 0;
	json_begin_object(json, "table");
	json_bool(json, "byLargest", html_ranks_by_largest(view, options));
	json_begin_array(json, "rows");
	while (listed < most && json->out->size - start < HTML_TABLE_LIMIT)
		put_row(json, &view->functions[list->items[listed++]]);
	json_end_array(json);
	for (size_t i = listed; i < list->count; i++)
		folded_weight =
			saturating_sum(folded_weight, view->functions[list->items[i]].weight);
	json_number(json, "folded", list->count - listed);
	html_count(json, "foldedWeight", folded_weight);
	json_end_object(json);
}

static void put_frames(struct json *json, const struct view *view)
{
	json_begin_array(json, "frames");
	for (size_t i = 0; i < view->num_frames; i++) {
		const struct view_frame *frame = &view->frames[i];
		json_begin_array(json, NULL);
		html_name(json, NULL, frame->name);
		json_number(json, NULL, frame->line_offset);
		json_number(json, NULL, frame->column);
		json_number(json, NULL, frame->is_inlined);
		html_name(json, NULL,
		          span_of(frame->file.size ? path_file_name(frame->file.data) : ""));
		json_number(json, NULL, frame->line);
		json_end_array(json);
	}
	json_end_array(json);
}

static void put_allocation(struct json *json, const struct view_allocation *allocation)
{
	json_begin_array(json, NULL);
	html_count(json, NULL, allocation->bytes);
	html_count(json, NULL, allocation->count);
	html_count(json, NULL, allocation->lifetime_ms / MAX(allocation->count, 1));
	json_number(json, NULL, allocation->is_cold);
	json_begin_array(json, NULL);
	for (size_t i = 0; i < allocation->depth; i++)
		json_number(json, NULL, allocation->frames[i]);
	json_end_array(json);
	json_end_array(json);
}

static bool has_frame_with(const struct view *view, const struct view_allocation *allocation,
                           const char *part)
{
	for (size_t i = 0; i < allocation->depth; i++)
		if (span_contains(view->frames[allocation->frames[i]].name, span_of(part)))
			return true;
	return false;
}

static void put_contexts(struct json *json, const struct view *view,
                         const struct html_options *options)
{
	CLEANUP(memory_release)
	struct sort_item *order = memory_alloc(view->num_allocations, sizeof *order);
	size_t count = 0, listed = 0;
	for (uint32_t i = 0; i < view->num_allocations; i++)
		if (!options->part || has_frame_with(view, &view->allocations[i], options->part))
			order[count++] = (struct sort_item){~view->allocations[i].bytes, i};
	sort_by_key(order, count);
	uint64_t most = options->top_n ? MIN(options->top_n, count) : count;
	size_t start = json->out->size;
	json_begin_object(json, "contexts");
	put_frames(json, view);
	json_begin_array(json, "rows");
	while (listed < most && json->out->size - start < HTML_TABLE_LIMIT)
		put_allocation(json, &view->allocations[order[listed++].index]);
	json_end_array(json);
	json_number(json, "folded", count - listed);
	json_end_object(json);
}

struct call_site {
	const struct view_function *caller;
	size_t index; // Among the caller's sites of all kinds.
	uint64_t total;
};

typedef VECTOR(struct call_site) call_sites;

static call_sites find_calls(const struct view *view, const view_list *list)
{
	struct view mangled = *view; // Few of the names will be shown.
	mangled.demangled = false;
	CLEANUP(view_sites_free) struct view_sites sites = {0};
	call_sites calls = {0};
	for (size_t i = 0; i < list->count; i++) {
		const struct view_function *caller = &view->functions[list->items[i]];
		view_list_sites(&mangled, caller, &sites);
		for (size_t k = 0; k < sites.sites.count; k++) {
			const struct view_site *site = &sites.sites.items[k];
			uint64_t total = 0;
			for (size_t n = 0; site->kind == SITE_CALL_TARGETS && n < site->count; n++)
				total = saturating_sum(total,
				                       sites.values.items[site->first + n].count);
			if (total)
				*vector_push(&calls) = (struct call_site){caller, k, total};
		}
	}
	return calls;
}

static void put_call(struct json *json, const struct view *view, const struct call_site *call)
{
	CLEANUP(view_sites_free) struct view_sites sites = {0};
	view_list_sites(view, call->caller, &sites);
	const struct view_site *site = &sites.sites.items[call->index];
	json_begin_object(json, NULL);
	html_name(json, "caller", call->caller->name);
	html_count(json, "total", call->total);
	json_number(json, "size", site->count);
	json_begin_array(json, "targets");
	for (size_t i = 0; i < MIN(site->count, LISTED_TARGETS); i++) {
		const struct view_value *target = &sites.values.items[site->first + i];
		json_begin_array(json, NULL);
		html_name(json, NULL, target->name);
		html_count(json, NULL, target->count);
		json_end_array(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void put_calls(struct json *json, const struct view *view, const view_list *list)
{
	CLEANUP(vector_free) call_sites calls = find_calls(view, list);
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(calls.count, sizeof *order);
	for (uint32_t i = 0; i < calls.count; i++)
		order[i] = (struct sort_item){~calls.items[i].total, i};
	sort_by_key(order, calls.count);
	json_begin_object(json, "calls");
	json_number(json, "size", calls.count);
	json_begin_array(json, "sites");
	for (size_t i = 0; i < MIN(calls.count, LISTED_SITES); i++)
		put_call(json, view, &calls.items[order[i].index]);
	json_end_array(json);
	json_end_object(json);
}

void html_put_tables(struct json *json, const struct view *view, const view_list *list,
                     const struct html_options *options)
{
	put_functions(json, view, list, options);
	put_contexts(json, view, options);
	put_calls(json, view, list);
}
