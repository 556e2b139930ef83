#include "kinds/kind.h"

#include "pipeline/gcda/gcda.h"
#include "report/gcda/gcda.h"

static const struct flag notes_rows[] = {
	{"gcno-dir", NULL, FLAG_LIST, 0, "FOLDER", "take names from the .gcno files below FOLDER"},
	{0},
};

const struct flag_group gcda_notes_flags = {.title = "GCC profiles",
                                            .flags = notes_rows,
                                            .size = sizeof(word_list),
                                            .only_for = FOR_GCDA};

word_list gcda_notes_folders_of(const struct call *call)
{
	return *(const word_list *)call_args(call, &gcda_notes_flags);
}

static struct job *new_job(const struct call *call, struct error *err)
{
	(void)err;
	return gcda_job_new(&call->context, false);
}

static bool show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	if (args->format != SHOW_TEXT)
		return error_set(err, ERROR_UNSUPPORTED,
		                 ".gcda files have no YAML report; try --json");
	struct gcda_show_options options = {args->all_functions, args->counts, args->function,
	                                    args->top_n};
	bool has_names =
		options.all_functions || options.counts || options.function || options.top_n;
	const word_list folders = gcda_notes_folders_of(call);
	if (folders.count && !has_names)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "--gcno-dir has no effect on a report without functions");
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	if (!gcda_load(&call->context, sources->files.items, sources->files.count, &tree, err) ||
	    (has_names &&
	     !gcda_name_functions(&tree, &folders, args->demangle, &call->context, err)))
		return false;
	gcda_show(&tree, &options, out);
	return true;
}

static bool overlap(const struct call *call, struct sources *sources, struct output *out,
                    struct error *err)
{
	CLEANUP(gcda_tree_free) struct gcda_tree first = {0}, second = {0};
	if (!gcda_load_pair(&call->context, sources->files.items, sources->files.count, &first,
	                    &second, err))
		return false;
	const struct gcda_overlap_options options = {
		.objects = true, .full_names = true, .hot_threshold = GCDA_DEFAULT_HOT_THRESHOLD};
	gcda_overlap(&first, &second, &options, &out->pending);
	return true;
}

const struct kind gcda_kind = {.new_job = new_job, .show = show, .overlap = overlap};
