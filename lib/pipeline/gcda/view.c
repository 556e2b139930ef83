// .gcda files as a view. A function's weight is the sum of its arc counters, and its hash is the
// checksum of its control flow. In a folder it is called "OBJECT;NAME", with "#IDENT" for no name.
#include "pipeline/gcda/gcda.h"

#include "base/buffer.h"
#include "pipeline/notes/notes.h"
#include "pipeline/notes/stem.h"

struct origin {
	const struct gcda_file *file;
	const struct gcda_function *function;
	uint64_t number_key;
};

struct source {
	struct gcda_tree tree;
	const struct view_function *functions;
	struct table function_by_ident;
};

static void add_target(const struct source *source, const int64_t *pair, struct view_sites *sites)
{
	if (pair[1] <= 0)
		return;
	uint32_t index = table_get(&source->function_by_ident, (uint64_t)pair[0]);
	struct span name = index == TABLE_ABSENT ? span_of("") : source->functions[index].symbol;
	view_add_value(sites, (struct view_value){name, (uint64_t)pair[0], (uint64_t)pair[1]});
}

static void list_targets(const struct source *source, enum gcda_rule rule,
                         const struct gcda_counters *counters, struct view_sites *sites)
{
	size_t width = gcda_site_width(rule);
	size_t first_pair = rule == GCDA_SINGLE ? 0 : rule == GCDA_LISTED_TOPN ? 2 : 1;
	for (size_t at = 0; counters->values && at < counters->count;) {
		const int64_t *site = counters->values + at;
		size_t size = width ? width : gcda_listed_width(site);
		view_begin_site(sites, SITE_CALL_TARGETS);
		for (size_t pair = first_pair; pair + 1 < size; pair += 2)
			add_target(source, site + pair, sites);
		at += size;
	}
}

static void list_sites(const void *source, const struct view_function *function,
                       struct view_sites *sites)
{
	const struct origin *origin = function->origin;
	for (size_t k = 0; k < origin->file->num_kinds; k++) {
		const struct gcda_kind *kind = origin->file->kinds[k];
		if (span_starts_with(span_of(kind->name), span_of("indirect_call")))
			list_targets(source, kind->rule, &origin->function->counters[k], sites);
	}
}

static uint64_t number_key(const struct view_function *function)
{
	return ((const struct origin *)function->origin)->number_key;
}

static void free_source(void *shared)
{
	struct source *source = shared;
	gcda_tree_free(&source->tree);
	table_free(&source->function_by_ident);
	memory_free(source);
}

static const struct view_provider provider = {.kind = KIND_GCDA,
                                              .unit = "counts",
                                              .list_sites = list_sites,
                                              .number_key = number_key,
                                              .free_source = free_source};

// A counter that has wrapped to below zero counts as zero.
static void take_counts(struct view_function *function, struct gcda_counters arcs,
                        struct arena *arena)
{
	uint64_t *clamped = NULL;
	for (size_t i = 0; arcs.values && i < arcs.count; i++) {
		if (arcs.values[i] >= 0) {
			function->weight =
				saturating_sum(function->weight, (uint64_t)arcs.values[i]);
			continue;
		}
		if (!clamped)
			clamped = arena_copy(arena, arcs.values, arcs.count, sizeof *clamped);
		clamped[i] = 0;
	}
	function->counts = clamped ? clamped : (const uint64_t *)arcs.values;
	function->num_counts = (uint32_t)arcs.count;
	function->ran = function->weight > 0;
}

// GCC finds a function's counts by its ident, and refuses them if its line checksum has changed.
// Both depend on the source's path. Clang never reads a .gcda file back.
static uint32_t layout_of(const struct gcda_function *function, size_t num_arcs, bool from_clang)
{
	uint64_t place = (uint64_t)function->ident << 32 | function->line_checksum;
	return (uint32_t)table_key_of_pair(num_arcs, from_clang ? 0 : place);
}

// All but its counts and layout.
static struct view_function describe(struct view *view, struct span path,
                                     const struct gcda_function *from, struct origin origin,
                                     struct buffer *name)
{
	name->size = 0;
	buffer_put_span(name, path);
	buffer_put_string(name, path.size ? ";" : "");
	buffer_put_span(name, from->name.size ? from->name : span_of("#"));
	if (!from->name.size)
		buffer_put_decimal(name, from->ident);
	view->lacks_names |= !from->name.size;
	origin.number_key = table_key_of_pair(table_key_of_bytes(path), from->ident);
	struct span symbol = arena_copy_span(&view->arena, buffer_span(name));
	return (struct view_function){symbol,
	                              symbol,
	                              table_key_of_bytes(symbol),
	                              from->cfg_checksum,
	                              .origin = arena_copy(&view->arena, &origin, 1, sizeof origin),
	                              .lacks_name = !from->name.size};
}

static void add_object(struct view *view, const struct gcda_file *file, struct span path)
{
	struct source *source = view->source;
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = 0; i < file->num_functions; i++) {
		const struct gcda_function *from = &file->functions[i];
		if (!from->counters)
			continue;
		table_intern(&source->function_by_ident, from->ident,
		             (uint32_t)view->num_functions);
		struct view_function *function = &view->functions[view->num_functions++];
		*function = describe(view, path, from, (struct origin){file, from}, &scratch);
		take_counts(function, gcda_arcs(file, from), &view->arena);
		function->layout = layout_of(from, function->num_counts, file->from_clang);
	}
}

static void add_figures(struct view *view, const struct gcda_tree *tree)
{
	uint64_t counters = 0, runs = 0;
	for (size_t i = 0; i < view->num_functions; i++)
		counters += view->functions[i].num_counts;
	for (size_t i = 0; i < tree->count; i++)
		runs = MAX(runs, gcda_runs(&tree->objects[i].file));
	view_add_figure(view, "counters", "Counters", counters);
	view_add_figure(view, "max_count", "Largest count", (uint64_t)gcda_tree_totals(tree).max);
	view_add_figure(view, "files", "Files", tree->count);
	view_add_figure(view, "runs", "Runs", runs);
}

bool gcda_view_load(struct view *view, const struct view_request *request,
                    const struct context *context, struct error *err)
{
	struct source *source = memory_zeroed(1, sizeof *source);
	*view = (struct view){.provider = &provider, .source = source};
	struct gcda_tree *tree = &source->tree;
	if (!gcda_load(context, request->files, request->num_files, tree, err) ||
	    !gcda_name_functions(tree, &request->notes_folders, false, context, err))
		return false;
	size_t most = 0;
	for (size_t i = 0; i < tree->count; i++)
		most += tree->objects[i].file.num_functions;
	source->functions = view->functions = ARENA_ARRAY(&view->arena, struct view_function, most);
	// Two single files are a pair, whatever they are called.
	bool stands_alone = tree->count == 1 && !request->files->relative;
	for (size_t i = 0; i < tree->count; i++)
		add_object(view, &tree->objects[i].file,
		           span_of(stands_alone ? "" : tree->objects[i].path));
	view_sum_up(view);
	add_figures(view, tree);
	return true;
}

typedef VECTOR(struct view_function) function_list;

static bool add_notes(struct view *view, struct walk_file found, function_list *functions,
                      struct error *err)
{
	CLEANUP(notes_file_close) struct notes_file file = {0};
	if (!notes_file_open(&file, found.path, err))
		return false;
	CLEANUP(buffer_free) struct buffer object = {0}, scratch = {0};
	if (found.relative) {
		buffer_put(&object, found.relative, strlen(found.relative) - SUFFIX_SIZE);
		buffer_put_string(&object, ".gcda");
	}
	for (size_t i = 0; i < file.notes.num_functions; i++) {
		const struct notes_function *noted = &file.notes.functions[i];
		const struct gcda_function from = {NULL, noted->ident, noted->line_checksum,
		                                   noted->cfg_checksum, noted->name};
		struct view_function *function = vector_push(functions);
		*function =
			describe(view, buffer_span(&object), &from, (struct origin){0}, &scratch);
		function->layout =
			layout_of(&from, noted->num_counters, file.notes.writer == BY_CLANG);
	}
	return true;
}

bool gcda_view_of_notes(struct view *view, const char *path, struct error *err)
{
	static const struct view_provider of_notes = {
		.kind = KIND_GCDA, .unit = "counts", .number_key = number_key};
	*view = (struct view){.provider = &of_notes, .is_program = true};
	CLEANUP(vector_free) walk_files notes = {0};
	if (os_type_of(path) != OS_FOLDER)
		*vector_push(&notes) = (struct walk_file){path};
	else if (!gcda_find_notes(path, &view->arena, &notes, err))
		return false;
	function_list functions = {0};
	for (size_t i = 0; i < notes.count && !err->code; i++)
		add_notes(view, notes.items[i], &functions, err);
	ARENA_TAKE(&view->arena, &functions, &view->functions, &view->num_functions);
	return !err->code;
}
