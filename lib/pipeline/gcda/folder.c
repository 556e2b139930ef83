// folder.c: merges folders of .gcda files into a folder.
#include "pipeline/gcda/gcda.h"

#include "base/stats.h"
#include "io/path.h"

static bool check_request(const struct merge_run *run, struct error *err)
{
	const struct sources *sources = &run->sources;
	for (size_t i = 0; i < sources->roots.count; i++) {
		if (!sources->roots.items[i].is_folder)
			return error_about(
				err, sources->roots.items[i].path, ERROR_USAGE,
				"a single file cannot be merged with folders of .gcda files");
	}
	if (!strcmp(run->options->output, "-"))
		return error_set(err, ERROR_USAGE,
		                 "folders of .gcda files merge into a folder; give -o FOLDER");
	if (!sources->files.count && !run->options->shards)
		context_warn(run->context, WARNING_GENERAL, NULL,
		             "no input has a file named *.gcda");
	return true;
}

// Equal for the runs of one object, even from two builds of GCC 12 or later.
static uint64_t build_of(const struct gcda_file *file)
{
	return file->checksum ? file->checksum : file->stamp;
}

// The parent of several shards looks like one run, whose subfolders hold the same objects. Summing
// them would be a guess, since a build may also compile one source for several targets.
void gcda_warn_of_shards(const struct context *context, const struct gcda_tree *tree)
{
	if (tree->count < 2)
		return;
	const struct gcda_object *objects = tree->objects, *first = NULL, *second = NULL;
	size_t parent = path_shared_folders(objects[0].path, objects[tree->count - 1].path);
	CLEANUP(table_free) struct table seen = {0};
	size_t repeats = 0;
	bool is_same_compilation = false;
	for (uint32_t i = 0; i < tree->count; i++) {
		const struct gcda_file *file = &objects[i].file;
		const char *below = strchr(objects[i].path + parent, '/');
		uint32_t earlier =
			below ? table_intern(&seen,
		                             table_key_of_pair(table_key_of_bytes(span_of(below)),
		                                               build_of(file)),
		                             i)
			      : i;
		if (earlier == i)
			continue;
		// GCC takes the stamp from the clock, but clang takes it from the code.
		is_same_compilation |=
			!file->from_clang && file->stamp == objects[earlier].file.stamp;
		if (!repeats++) {
			first = &objects[earlier];
			second = &objects[i];
		}
	}
	if (!second || (!is_same_compilation && repeats < tree->count / 3))
		return;
	size_t folder = strlen(second->first_input) - strlen(second->path + parent);
	context_warn(context, WARNING_GENERAL, NULL,
	             "%s and %s look like runs of one object, but were not summed, as their paths "
	             "differ; if the folders are shards, give each as an input: %.*s*",
	             first->first_input, second->first_input, (int)folder, second->first_input);
}

bool gcda_merge_folders(struct merge_run *run, struct error *err)
{
	const struct merge_options *options = run->options;
	struct sources *sources = &run->sources;
	CLEANUP(gcda_tree_free) struct gcda_tree tree = {0};
	bool is_append = options->append || options->remove_inputs;
	for (size_t i = 0; i < sources->files.count; i++)
		sources->files.items[i].needs_status = is_append;
	run->tally.counts_folders = true;
	stats_set_phase(PHASE_READ); // Each thread adds the files of an object as it reads them.
	if (!check_request(run, err) ||
	    !gcda_tree_merge(run->context, GCDA_AS_RUNTIME, sources->files.items,
	                     sources->files.count, &run->tally, &tree, err))
		return false;
	merge_tally_losses(&run->tally, &run->losses, sources);
	gcda_warn_of_shards(run->context, &tree);
	struct gcda_destination to = {options->output, .append = is_append ? run : NULL};
	stats_set_phase(PHASE_WRITE);
	return gcda_store(run->context, &tree, to, sources->arena, err);
}
