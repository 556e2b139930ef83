#include "kinds/kind.h"

#include "pipeline/gcda/gcda.h"
#include "report/gcda/gcda.h"
#include "symbol/demangle.h"

static struct job *new_job(const struct call *call, struct error *err)
{
	(void)err;
	return gcda_job_new(&call->context);
}

bool gcda_load(const struct call *call, struct sources *sources, size_t root,
               struct gcda_tree *tree, struct error *err)
{
	struct merge_source *first = NULL;
	size_t count = 0;
	for (size_t i = 0; i < sources->files.count; i++)
		if (sources->files.items[i].root == root && !count++)
			first = &sources->files.items[i];
	return gcda_tree_merge(&call->context, GCDA_AS_RUNTIME, first, count, NULL, tree, err);
}

static void demangle_names(struct gcda_tree *tree, struct pool *pool)
{
	for (size_t i = 0; i < tree->count; i++) {
		struct gcda_file *file = &tree->objects[i].file;
		if (file->num_functions)
			demangle_all(pool, &file->arena, &file->functions->name,
			             file->num_functions, sizeof *file->functions);
	}
}

static bool show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	if (args->format != SHOW_TEXT)
		return error_set(err, ERROR_UNSUPPORTED,
		                 ".gcda files have no YAML report; try --json");
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	if (!gcda_tree_merge(&call->context, GCDA_AS_RUNTIME, sources->files.items,
	                     sources->files.count, NULL, &tree, err))
		return false;
	struct gcda_show_options options = {args->all_functions, args->counts, args->function,
	                                    args->top_n};
	if (options.all_functions || options.counts || options.function || options.top_n)
		gcda_tree_name_functions(&call->context, &tree);
	if (args->demangle)
		demangle_names(&tree, call->context.pool);
	gcda_show(&tree, &options, out);
	return true;
}

static bool overlap(const struct call *call, struct sources *sources, struct output *out,
                    struct error *err)
{
	CLEANUP(gcda_tree_free) struct gcda_tree first = {0}, second = {0};
	if (!gcda_load(call, sources, 0, &first, err) || !gcda_load(call, sources, 1, &second, err))
		return false;
	// Two single files are a pair, whatever they are called.
	const struct source_root *roots = sources->roots.items;
	if (!roots[0].is_folder && !roots[1].is_folder && first.count && second.count)
		second.objects[0].path = first.objects[0].path;
	const struct gcda_overlap_options options = {
		.objects = true, .full_names = true, .hot_threshold = GCDA_DEFAULT_HOT_THRESHOLD};
	gcda_overlap(&first, &second, &options, &out->pending);
	return true;
}

static bool load_view(const struct call *call, const struct view_request *request,
                      struct view *view, struct error *err)
{
	return gcda_view_load(view, request->files, request->num_files, &call->context, err);
}

const struct kind gcda_kind = {
	.new_job = new_job, .show = show, .overlap = overlap, .view = load_view};
