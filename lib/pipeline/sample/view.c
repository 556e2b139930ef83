// A sample profile as a view. A function is a top-level one, in all its contexts and with all that
// was inlined into it. Its counts are those of its lines.
#include "pipeline/kinds.h"
#include "pipeline/sample/sample.h"

#define PIECE_FUNCTIONS 128
#define PIECE_NAMES 1024

// A root, and the next one of its name.
struct link {
	const struct sample_root *root;
	const struct link *next;
};

// A profile does not say which calls are indirect, but those with several targets must be.
static void list_tree_sites(const struct sample_function *function, struct view_sites *sites)
{
	struct sample_site site;
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (site.num_targets < 2)
			continue;
		CLEANUP(vector_free) sample_count_list scratch = {0};
		const struct sample_count *targets = sample_rank_targets(&site, &scratch);
		view_begin_site(sites, SITE_CALL_TARGETS);
		for (size_t i = 0; i < site.num_targets; i++)
			view_add_value(sites, (struct view_value){.name = targets[i].name->text,
			                                          .count = targets[i].value});
	}
	for (size_t i = 0; i < function->num_callees; i++)
		list_tree_sites(&function->callees[i], sites);
}

static void list_sites(const void *source, const struct view_function *function,
                       struct view_sites *sites)
{
	(void)source;
	for (const struct link *link = function->origin; link; link = link->next)
		list_tree_sites(&link->root->function, sites);
}

static void add_inline_tree(struct view_tree *tree, uint32_t parent,
                            const struct sample_function *function)
{
	uint32_t node = view_tree_add(tree, parent, function->name->text,
	                              sample_tally_lines(function, 0).sum);
	for (size_t i = 0; i < function->num_callees; i++)
		add_inline_tree(tree, node, &function->callees[i]);
}

static void grow_tree(const void *shared, struct view_tree *tree)
{
	const sample_root_list *roots = &((const struct sample_profile *)shared)->roots;
	for (size_t i = 0; i < roots->count; i++) {
		const struct sample_root *root = &roots->items[i];
		uint32_t node = VIEW_NO_PARENT;
		for (size_t k = 0; k < root->num_callers; k++)
			node = view_tree_add(tree, node, root->callers[k].name->text, 0);
		add_inline_tree(tree, node, &root->function);
	}
}

static bool entry_count(const void *source, const struct view_function *function, uint64_t *count)
{
	(void)source;
	*count = 0;
	for (const struct link *link = function->origin; link; link = link->next)
		*count = saturating_sum(*count, link->root->function.head);
	return true;
}

static void mark_inlined(const struct sample_function *function, bool *marks)
{
	for (size_t i = 0; i < function->num_callees; i++) {
		marks[function->callees[i].name->index] |= function->callees[i].total > 0;
		mark_inlined(&function->callees[i], marks);
	}
}

static void list_inlined(const void *shared, struct table *keys)
{
	const struct sample_profile *profile = shared;
	size_t num_names = sample_names_count(profile->names);
	CLEANUP(memory_release) bool *marks = memory_zeroed(num_names, sizeof *marks);
	for (size_t i = 0; i < profile->roots.count; i++)
		mark_inlined(&profile->roots.items[i].function, marks);
	for (size_t i = 0; i < num_names; i++)
		if (marks[i])
			table_intern(keys, sample_name_hash(sample_names_at(profile->names, i)), 0);
}

static void free_source(void *shared)
{
	struct sample_profile *profile = shared;
	sample_profile_free(profile);
	sample_names_release(&profile->names);
	memory_free(profile);
}

static const struct view_provider provider = {.kind = KIND_SAMPLE,
                                              .unit = "samples",
                                              .list_sites = list_sites,
                                              .grow_tree = grow_tree,
                                              .entry_count = entry_count,
                                              .list_inlined = list_inlined,
                                              .free_source = free_source};

struct building {
	struct view *view;
	const struct sample_names *names;
	struct view_pairing pairing;
	uint64_t *name_keys;  // By the names' indexes. Zeros unless places are wanted.
	struct arena *arenas; // One for each piece.
};

static void key_names(void *shared, size_t begin, size_t end)
{
	const struct building *building = shared;
	const struct symbol_remapping *remapping = building->pairing.remapping;
	for (size_t i = begin; i < end; i++) {
		const struct sample_name *name = sample_names_at(building->names, i);
		building->name_keys[i] = remapping ? symbol_remapping_key(remapping, name->text)
		                                   : sample_name_hash(name);
	}
}

static uint64_t extend_path(const struct building *building, uint64_t path, uint64_t location,
                            const struct sample_name *name)
{
	return table_key_of_pair(table_key_of_pair(path, location),
	                         building->name_keys[name->index]);
}

static void list_lines(const struct building *building, const struct sample_function *function,
                       struct view_place place, view_count_list *list)
{
	for (size_t i = 0; i < function->num_counts; i++) {
		const struct sample_count *count = &function->counts[i];
		if (sample_role_of(count) == SAMPLE_LINE && count->value)
			*vector_push(list) = (struct view_count){
				{place.context, table_key_of_pair(place.spot, count->place)},
				count->value};
	}
	for (size_t i = 0; i < function->num_callees; i++) {
		const struct sample_function *callee = &function->callees[i];
		struct view_place inner = {
			place.context,
			extend_path(building, place.spot, callee->location, callee->name)};
		list_lines(building, callee, inner, list);
	}
}

static void describe_piece(void *shared, size_t begin, size_t end)
{
	const struct building *building = shared;
	CLEANUP(vector_free) view_count_list list = {0};
	for (size_t i = begin; i < end; i++) {
		struct view_function *function = &building->view->functions[i];
		list.count = 0;
		for (const struct link *link = function->origin; link; link = link->next) {
			const struct sample_root *root = link->root;
			struct view_place place = {0};
			for (size_t k = 0; k < root->num_callers; k++)
				place.context = extend_path(building, place.context,
				                            root->callers[k].location,
				                            root->callers[k].name);
			list_lines(building, &root->function, place, &list);
			function->hash = function->hash ? function->hash : root->function.checksum;
			function->ran |= root->function.total || root->function.head;
		}
		view_take_counts(function, &list, building->pairing.wanted,
		                 &building->arenas[begin / PIECE_FUNCTIONS]);
	}
}

static void group_roots(struct view *view, const struct sample_profile *profile)
{
	size_t count = profile->roots.count;
	struct link *links = ARENA_ARRAY(&view->arena, struct link, count);
	CLEANUP(table_free) struct table function_by_name = {0};
	view->functions = ARENA_ARRAY(&view->arena, struct view_function, count);
	for (size_t i = count; i--;) {
		const struct sample_name *name = profile->roots.items[i].function.name;
		uint32_t index =
			table_intern(&function_by_name, name->index, (uint32_t)view->num_functions);
		if (index == view->num_functions)
			view->functions[view->num_functions++] = (struct view_function){
				name->text, name->text, sample_name_hash(name),
				.lacks_name = profile->traits.hashed};
		links[i] = (struct link){&profile->roots.items[i], view->functions[index].origin};
		view->functions[index].origin = &links[i];
	}
}

static void add_functions(struct view *view, const struct sample_profile *profile,
                          struct view_pairing pairing, struct pool *pool)
{
	group_roots(view, profile);
	size_t num_names = sample_names_count(profile->names);
	size_t pieces = divide_up(view->num_functions, PIECE_FUNCTIONS);
	CLEANUP(memory_release) uint64_t *name_keys = memory_zeroed(num_names, sizeof *name_keys);
	CLEANUP(memory_release) struct arena *arenas = memory_zeroed(pieces, sizeof *arenas);
	struct building building = {view, profile->names, pairing, name_keys, arenas};
	if (pairing.wanted)
		pool_for_ranges(pool, num_names, PIECE_NAMES, key_names, &building);
	pool_for_ranges(pool, view->num_functions, PIECE_FUNCTIONS, describe_piece, &building);
	for (size_t i = 0; i < pieces; i++)
		arena_adopt(&view->arena, &arenas[i]);
}

bool sample_view_load(struct view *view, const struct view_request *request,
                      const struct context *context, struct error *err)
{
	const struct sample_read_options as_they_are = {.binary = request->binary};
	struct sample_profile *profile = memory_zeroed(1, sizeof *profile);
	profile->names = sample_names_new();
	*view = (struct view){.provider = &provider, .source = profile};
	if (!sample_load(profile, request->files, request->num_files,
	                 request->samples ? request->samples : &as_they_are, context, err))
		return false;
	add_functions(view, profile, request->pairing, context->pool);
	view_sum_up(view);
	view->lacks_names = profile->traits.hashed;
	view->has_contexts = profile->traits.contexts;
	if (view->has_contexts)
		view_add_figure(view, "contexts", "Contexts", profile->roots.count);
	return true;
}
