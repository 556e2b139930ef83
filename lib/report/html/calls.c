#include "report/html/internal.h"

#include "algo/sort.h"

#define LISTED_SITES 100
#define LISTED_TARGETS 4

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

void html_put_calls(struct json *json, const char *key, const struct view *view,
                    const view_list *list)
{
	CLEANUP(vector_free) call_sites calls = find_calls(view, list);
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(calls.count, sizeof *order);
	for (uint32_t i = 0; i < calls.count; i++)
		order[i] = (struct sort_item){~calls.items[i].total, i};
	sort_by_key(order, calls.count);
	json_begin_object(json, key);
	json_number(json, "size", calls.count);
	json_begin_array(json, "sites");
	for (size_t i = 0; i < MIN(calls.count, LISTED_SITES); i++)
		put_call(json, view, &calls.items[order[i].index]);
	json_end_array(json);
	json_end_object(json);
}
