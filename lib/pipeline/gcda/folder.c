// folder.c: merges folders of .gcda files into a folder.
#include "pipeline/gcda/gcda.h"

#include "pipeline/merge.h"

static bool check_request(const struct merge_run *run, struct error *err)
{
	const struct sources *sources = &run->sources;
	for (size_t i = 0; i < sources->roots.count; i++) {
		if (!sources->roots.items[i].is_folder) {
			error_set(err, ERROR_USAGE,
			          "a single file cannot be merged with folders of .gcda files");
			return error_in_file(err, sources->roots.items[i].path);
		}
	}
	if (!strcmp(run->options->output, "-"))
		return error_set(err, ERROR_USAGE,
		                 "folders of .gcda files merge into a folder; give -o FOLDER");
	if (!sources->files.count && !run->options->shards)
		context_warn(run->context, WARNING_GENERAL, NULL,
		             "no input has a file named *.gcda");
	return true;
}

// An input that the result replaces is not to be deleted.
static void list_removals(const struct merge_run *run, removals *list)
{
	const struct sources *sources = &run->sources;
	CLEANUP(file_set_free) struct file_set outputs = {0};
	CLEANUP(buffer_free) struct buffer path = {0};
	for (size_t i = 0; i < sources->files.count; i++) {
		path.size = 0;
		buffer_printf(&path, "%s/%s", run->options->output,
		              sources->files.items[i].relative);
		file_set_add(&outputs, buffer_string(&path));
	}
	for (size_t i = 0; i < sources->files.count; i++)
		if (!file_set_has(&outputs, &sources->files.items[i].status))
			removals_add(list, &sources->files.items[i]);
}

bool gcda_merge_folders(struct merge_run *run, struct error *err)
{
	const char *output = run->options->output;
	struct sources *sources = &run->sources;
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	run->tally.counts_folders = true;
	if (!check_request(run, err) ||
	    !gcda_tree_merge(run->context, GCDA_AS_RUNTIME, sources->files.items,
	                     sources->files.count, &run->tally, &tree, err))
		return false;
	merge_tally_losses(&run->tally, &run->losses, sources);
	if (!run->options->remove_inputs)
		return gcda_store(run->context, &tree, (struct gcda_destination){output},
		                  sources->arena, err);
	CLEANUP(vector_free) removals list = {0};
	list_removals(run, &list);
	// A folder is replaced a file at a time, so a kill in between leaves nothing to go by.
	return append_leave_note(run, &list, NULL, err) &&
	       gcda_store(run->context, &tree, (struct gcda_destination){output}, sources->arena,
	                  err) &&
	       (os_sync_tree(output) || error_from_errno(err, output, "sync the folder")) &&
	       append_leave_note(run, &list, output, err) &&
	       removals_run(&list, run->context, err) && append_clear_note(run, err);
}
