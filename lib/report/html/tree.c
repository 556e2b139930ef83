#include "report/html/internal.h"

#include "algo/sort.h"
#include "symbol/demangle.h"

// Stated limit: a graph holds the heaviest nodes, and folds the rest.
#define NODE_LIMIT 20000

static uint64_t *sum_subtrees(const struct view_tree *tree)
{
	uint64_t *totals = memory_zeroed(tree->nodes.count, sizeof *totals);
	for (size_t i = tree->nodes.count; i--;) {
		const struct view_node *node = &tree->nodes.items[i];
		totals[i] = saturating_sum(totals[i], node->self);
		if (node->parent != VIEW_NO_PARENT)
			totals[node->parent] = saturating_sum(totals[node->parent], totals[i]);
	}
	return totals;
}

// Nodes are [parent, name, self, total], heaviest first. They count from 1, since the page adds a
// root above the tree's own.
static void put_tree(struct json *json, const char *key, const struct view_tree *tree)
{
	CLEANUP(memory_release) uint64_t *totals = sum_subtrees(tree);
	const struct view_node *nodes = tree->nodes.items;
	CLEANUP(memory_release)
	struct sort_item *order = memory_alloc(tree->nodes.count, sizeof *order);
	CLEANUP(memory_release) uint32_t *places = memory_alloc(tree->nodes.count, sizeof *places);
	size_t count = 0;
	uint64_t total = 0;
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		if (totals[i])
			order[count++] = (struct sort_item){~totals[i], i};
		total = saturating_sum(total, nodes[i].self);
	}
	sort_by_key(order, count); // It is stable, so a parent stays before its children.
	json_begin_object(json, key);
	json_number(json, "size", count);
	html_count(json, "total", total);
	json_begin_array(json, "nodes");
	for (uint32_t i = 0; i < MIN(count, NODE_LIMIT); i++) {
		const struct view_node *node = &nodes[order[i].index];
		places[order[i].index] = i + 1;
		json_begin_array(json, NULL);
		json_number(json, NULL, node->parent == VIEW_NO_PARENT ? 0 : places[node->parent]);
		html_name(json, NULL, node->name);
		html_count(json, NULL, node->self);
		html_count(json, NULL, totals[order[i].index]);
		json_end_array(json);
	}
	json_end_array(json);
	json_end_object(json);
}

// A node for each folder, with its slash, and one for the file.
static uint32_t add_path(struct view_tree *tree, struct span path)
{
	uint32_t parent = VIEW_NO_PARENT;
	struct span rest = path, folder;
	for (size_t depth = 0; depth < SCOPES_LIMIT && span_split(&rest, '/', &folder); depth++) {
		parent =
			view_tree_add(tree, parent, (struct span){folder.data, folder.size + 1}, 0);
		path = rest;
	}
	return view_tree_add(tree, parent, path, 0);
}

static void add_function(struct view_tree *tree, const struct view_function *function)
{
	struct span path = static_name_path(function->symbol), name = function->name;
	if (path.size && name.size > path.size && span_starts_with(name, path))
		name = span_from(name, path.size + 1);
	struct scopes scopes = scopes_of((struct span){name.data, MIN(name.size, HTML_NAME_LIMIT)});
	uint32_t parent = VIEW_NO_PARENT;
	if (path.size && scopes.count == 1)
		parent = add_path(tree, path);
	for (size_t i = 0; i < scopes.count; i++)
		parent = view_tree_add(tree, parent, scopes.parts[i],
		                       i + 1 == scopes.count ? function->weight : 0);
}

static void put_scopes(struct json *json, const struct view *view, const view_list *list)
{
	CLEANUP(view_tree_free) struct view_tree tree = {0};
	for (size_t i = 0; i < list->count; i++)
		if (view->functions[list->items[i]].weight)
			add_function(&tree, &view->functions[list->items[i]]);
	put_tree(json, "scopes", &tree);
}

static void keep_stacks_with(struct view_tree *tree, struct span part)
{
	CLEANUP(memory_release) bool *kept = memory_alloc(tree->nodes.count, sizeof *kept);
	for (size_t i = 0; i < tree->nodes.count; i++) {
		struct view_node *node = &tree->nodes.items[i];
		kept[i] = (node->parent != VIEW_NO_PARENT && kept[node->parent]) ||
		          span_contains(node->name, part);
		if (!kept[i])
			node->self = 0;
	}
}

static bool has_depth(const struct view_tree *tree)
{
	for (size_t i = 0; i < tree->nodes.count; i++)
		if (tree->nodes.items[i].parent != VIEW_NO_PARENT && tree->nodes.items[i].self)
			return true;
	return false;
}

// Each is [name, weight]. The weight is what the stacks that end in the name hold.
static void put_inner_names(struct json *json, const struct view *view,
                            const struct view_tree *stacks)
{
	CLEANUP(view_tree_free) struct view_tree names = {0};
	for (size_t i = 0; stacks->nodes.count && i < view->num_functions; i++)
		view_tree_add(&names, VIEW_NO_PARENT, view->functions[i].name, 0);
	size_t first_inner = names.nodes.count;
	for (size_t i = 0; i < stacks->nodes.count; i++)
		view_tree_add(&names, VIEW_NO_PARENT, stacks->nodes.items[i].name,
		              stacks->nodes.items[i].self);
	json_begin_array(json, "inner");
	for (size_t i = first_inner; i < names.nodes.count; i++) {
		json_begin_array(json, NULL);
		html_name(json, NULL, names.nodes.items[i].name);
		html_count(json, NULL, names.nodes.items[i].self);
		json_end_array(json);
	}
	json_end_array(json);
}

void html_put_trees(struct json *json, const struct view *view, const view_list *list,
                    const char *part, struct pool *pool)
{
	put_scopes(json, view, list);
	CLEANUP(view_tree_free) struct view_tree stacks = {0};
	if (view->provider->grow_tree)
		view_grow_tree(view, &stacks, pool);
	if (part)
		keep_stacks_with(&stacks, span_of(part));
	if (has_depth(&stacks))
		put_tree(json, "stacks", &stacks);
	else
		json_string(json, "stacks", NULL);
	put_inner_names(json, view, &stacks);
}
