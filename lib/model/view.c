#include "model/view.h"

#include "algo/sort.h"
#include "symbol/demangle.h"
#include <assert.h>

void view_free(struct view *view)
{
	if (view->source)
		view->provider->free_source(view->source);
	arena_free(&view->arena);
	*view = (struct view){0};
}

static int place_order(const void *first, const void *second)
{
	const struct view_place *a = first, *b = second;
	return a->context != b->context ? compare_u64(a->context, b->context)
	                                : compare_u64(a->spot, b->spot);
}

void view_take_counts(struct view_function *function, view_count_list *list, bool with_places,
                      struct arena *arena)
{
	uint64_t *counts = ARENA_ARRAY(arena, uint64_t, list->count);
	struct view_place *places =
		ARENA_ARRAY(arena, struct view_place, with_places ? list->count : 0);
	if (with_places)
		STABLE_SORT(list->items, list->count, place_order);
	uint32_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct view_count *count = &list->items[i];
		function->weight = saturating_sum(function->weight, count->value);
		if (with_places && kept && !place_order(&places[kept - 1], &count->place)) {
			counts[kept - 1] = saturating_sum(counts[kept - 1], count->value);
			continue;
		}
		if (with_places)
			places[kept] = count->place;
		counts[kept++] = count->value;
	}
	function->counts = counts;
	function->places = with_places ? places : NULL;
	function->num_counts = kept;
	function->ran |= function->weight > 0;
}

void view_sum_up(struct view *view)
{
	for (size_t i = 0; i < view->num_functions; i++) {
		view->num_ran += view->functions[i].ran;
		view->weight = saturating_sum(view->weight, view->functions[i].weight);
	}
}

void view_add_figure(struct view *view, const char *key, const char *title, uint64_t value)
{
	assert(view->num_figures < VIEW_MAX_FIGURES);
	view->figures[view->num_figures++] = (struct view_figure){key, title, value};
}

void view_demangle(struct view *view, struct pool *pool)
{
	view->demangled = true;
	if (view->num_functions)
		demangle_all(pool, &view->arena, &view->functions->name, view->num_functions,
		             sizeof *view->functions);
	if (view->num_frames)
		demangle_all(pool, &view->arena, &view->frames->name, view->num_frames,
		             sizeof *view->frames);
}

view_list view_select(const struct view *view, const char *part)
{
	view_list list = {0};
	for (uint32_t i = 0; i < view->num_functions; i++)
		if (!part || span_contains(view->functions[i].name, span_of(part)))
			*vector_push(&list) = i;
	return list;
}

// Stable.
static void sort_by_number(const struct view *view, view_list *list,
                           uint64_t (*number_of)(const struct view_function *))
{
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(list->count, sizeof *items);
	for (size_t i = 0; i < list->count; i++)
		items[i] = (struct sort_item){number_of(&view->functions[list->items[i]]),
		                              list->items[i]};
	sort_by_key(items, list->count);
	for (size_t i = 0; i < list->count; i++)
		list->items[i] = items[i].index;
}

static uint64_t hash_of(const struct view_function *function)
{
	return function->hash;
}

static uint64_t falling_weight(const struct view_function *function)
{
	return ~function->weight;
}

void view_sort_by_name(const struct view *view, view_list *list, struct pool *pool)
{
	sort_by_number(view, list, hash_of);
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(list->count, sizeof *items);
	CLEANUP(memory_release) struct span *symbols = memory_alloc(list->count, sizeof *symbols);
	for (uint32_t i = 0; i < list->count; i++) {
		items[i].index = i;
		symbols[i] = view->functions[list->items[i]].symbol;
	}
	sort_by_name(pool, items, list->count, symbols);
	for (size_t i = 0; i < list->count; i++)
		items[i].index = list->items[items[i].index];
	for (size_t i = 0; i < list->count; i++)
		list->items[i] = items[i].index;
}

void view_sort_by_weight(const struct view *view, view_list *list, struct pool *pool)
{
	view_sort_by_name(view, list, pool);
	sort_by_number(view, list, falling_weight);
}

uint64_t view_largest_count(const struct view_function *function)
{
	uint64_t largest = 0;
	for (size_t i = 0; function->weight && i < function->num_counts; i++)
		largest = MAX(largest, function->counts[i]);
	return largest;
}

static uint64_t falling_largest_count(const struct view_function *function)
{
	return ~view_largest_count(function);
}

void view_sort_by_largest_count(const struct view *view, view_list *list, struct pool *pool)
{
	view_sort_by_name(view, list, pool);
	sort_by_number(view, list, falling_largest_count);
}

void view_begin_site(struct view_sites *sites, enum view_site_kind kind)
{
	*vector_push(&sites->sites) = (struct view_site){kind, sites->values.count, 0};
}

void view_add_value(struct view_sites *sites, struct view_value value)
{
	*vector_push(&sites->values) = value;
	sites->sites.items[sites->sites.count - 1].count++;
}

static int most_frequent_first(const void *first, const void *second)
{
	const struct view_value *a = first, *b = second;
	if (a->count != b->count)
		return compare_u64(b->count, a->count);
	int order = span_compare(a->name, b->name);
	return order ? order : compare_u64(a->value, b->value);
}

void view_list_sites(const struct view *view, const struct view_function *function,
                     struct view_sites *sites)
{
	sites->sites.count = sites->values.count = 0;
	if (view->provider->list_sites)
		view->provider->list_sites(view->source, function, sites);
	for (size_t i = 0; i < sites->sites.count; i++) {
		const struct view_site *site = &sites->sites.items[i];
		if (site->count > 1)
			STABLE_SORT(sites->values.items + site->first, site->count,
			            most_frequent_first);
	}
	for (size_t i = 0; view->demangled && i < sites->values.count; i++)
		if (sites->values.items[i].name.size)
			sites->values.items[i].name =
				demangle(&sites->arena, sites->values.items[i].name);
}

void view_sites_free(struct view_sites *sites)
{
	vector_free(&sites->sites);
	vector_free(&sites->values);
	arena_free(&sites->arena);
}

uint32_t view_tree_add(struct view_tree *tree, uint32_t parent, struct span name, uint64_t weight)
{
	uint64_t key = table_key_of_pair(parent, table_key_of_bytes(name));
	struct table_probe probe = table_probe(&tree->index, key);
	for (uint32_t index; (index = table_next(&probe)) != TABLE_ABSENT;) {
		struct view_node *node = &tree->nodes.items[index];
		if (node->parent == parent && span_equal(node->name, name)) {
			node->self = saturating_sum(node->self, weight);
			return index;
		}
	}
	uint32_t index = (uint32_t)tree->nodes.count;
	*vector_push(&tree->nodes) = (struct view_node){name, weight, parent};
	table_add(&tree->index, key, index);
	return index;
}

void view_grow_tree(const struct view *view, struct view_tree *tree, struct pool *pool)
{
	if (view->provider->grow_tree)
		view->provider->grow_tree(view->source, tree);
	for (size_t i = 0; !view->provider->grow_tree && i < view->num_functions; i++)
		if (view->functions[i].weight)
			view_tree_add(tree, VIEW_NO_PARENT, view->functions[i].symbol,
			              view->functions[i].weight);
	table_free(&tree->index);
	if (view->demangled && tree->nodes.count)
		demangle_all(pool, &tree->arena, &tree->nodes.items->name, tree->nodes.count,
		             sizeof *tree->nodes.items);
}

void view_tree_free(struct view_tree *tree)
{
	vector_free(&tree->nodes);
	table_free(&tree->index);
	arena_free(&tree->arena);
}
