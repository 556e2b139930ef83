#include "pipeline/merge.h"

#include <errno.h>

// A set of files, which a link or another spelling of the path does not escape. Zeroed is empty.
struct file_set {
	VECTOR(struct os_file_id) files;
	struct table index;
};

static void file_set_add(struct file_set *set, struct os_status status)
{
	if (!status.type)
		return;
	table_add(&set->index, table_key_of_pair(status.id.volume, status.id.number),
	          (uint32_t)set->files.count);
	*vector_push(&set->files) = status.id;
}

static bool file_set_has(const struct file_set *set, const struct os_status *file)
{
	struct table_probe probe =
		table_probe(&set->index, table_key_of_pair(file->id.volume, file->id.number));
	for (uint32_t index; (index = table_next(&probe)) != TABLE_ABSENT;)
		if (os_same_file(set->files.items[index], file->id))
			return true;
	return false;
}

static void file_set_free(struct file_set *set)
{
	vector_free(&set->files);
	table_free(&set->index);
}

static struct os_status status_of(const char *path)
{
	struct os_status status;
	os_status_of(path, &status);
	return status;
}

static bool refuse_output(const struct merge_options *options, struct error *err)
{
	return error_set(err, ERROR_USAGE, "%s needs -o with a regular file or a folder",
	                 options->append ? "--append" : "--remove-inputs");
}

bool append_note_removals(struct merge_run *run, const removals *list, const char *staged,
                          struct error *err)
{
	CLEANUP(buffer_free) struct buffer note = {0};
	return !run->lock.is_held ||
	       (removals_to_note(list, run->options->output, staged, &note, err) &&
	        append_lock_add_note(&run->lock, buffer_span(&note), err));
}

static bool complete_stopped_call(struct merge_run *run, struct error *err)
{
	const char *output = run->options->output;
	CLEANUP(vector_free) removals pending = {0};
	CLEANUP(buffer_free) struct buffer note = {0};
	if (!append_lock_read_note(&run->lock, &note, err))
		return false;
	if (!note.size)
		return true;
	enum removal_verdict verdict = REMOVALS_UNKNOWN;
	if (span_starts_with(buffer_span(&note), span_of(FOLDER_NOTE_MARK))) {
		if (!append_recover_folder(run, buffer_span(&note), &pending, &verdict, err))
			return false;
	} else if (!run->lock.is_foreign) {
		verdict = removals_from_note(buffer_span(&note), output, run->sources.arena,
		                             &pending);
	}
	if (verdict == REMOVALS_UNKNOWN)
		context_warn(run->context, WARNING_GENERAL, output,
		             "an earlier call was killed; any inputs that it had added but not yet "
		             "deleted will count twice");
	if (verdict == REMOVALS_DUE && !removals_run(&pending, run->context, err))
		return false;
	for (size_t i = 0; verdict == REMOVALS_DUE && i < pending.count; i++)
		if (pending.items[i].action == REMOVAL_KEEP)
			*vector_push(&run->already_added) = pending.items[i];
	return append_lock_clear_note(&run->lock) ||
	       error_from_errno(err, output, "write to its lock");
}

// Without --append the lock only holds the note, and the output's parent may be read-only.
static bool lock_if_possible(struct merge_run *run)
{
	append_lock_release(&run->lock);
	return append_lock_take(&run->lock, run->options->output, &(struct error){0});
}

bool append_begin(struct merge_run *run, struct error *err)
{
	const struct merge_options *options = run->options;
	struct sources *sources = &run->sources;
	if (!options->append && !options->remove_inputs)
		return true;
	if (options->remove_inputs && options->shards)
		return error_set(err, ERROR_USAGE,
		                 "--remove-inputs would shift the parts of --shard; give only one");
	if (!strcmp(options->output, "-") || os_type_of(options->output) == OS_OTHER)
		return refuse_output(options, err);
	if (!options->append)
		return os_type_of(options->output) != OS_FOLDER || !lock_if_possible(run) ||
		       complete_stopped_call(run, err);
	if (!append_lock_take(&run->lock, options->output, err) || !complete_stopped_call(run, err))
		return false;
	bool has_total = os_type_of(options->output) || errno != ENOENT;
	if (has_total && !sources_add(sources, options->output, 1, err))
		return false;
	for (size_t i = 0; i < sources->files.count; i++)
		sources->files.items[i].is_total = true;
	sources->takes_missing = options->remove_inputs;
	return true;
}

struct picking {
	const struct merge_run *run;
	struct file_set totals, already_added;
	struct error *err;
};

static bool may_be_added(void *state, const struct merge_source *file)
{
	struct picking *picking = state;
	const struct context *context = picking->run->context;
	if (file->is_total) {
		file_set_add(&picking->totals, status_of(file->path));
		return true;
	}
	struct os_status status = {0};
	if (strcmp(file->path, "-") != 0 && !os_status_of(file->path, &status) && errno == ENOENT) {
		context_warn(context, WARNING_GENERAL, file->path,
		             "no such file; another call may have added and deleted it");
		return false;
	}
	if (file_set_has(&picking->totals, &status)) {
		if (!file->relative && file->weight != 1)
			error_set(picking->err, ERROR_USAGE,
			          "--append counts the output once; it cannot have a weight");
		const char *root = picking->run->sources.roots.items[file->root].path;
		if (!os_same_file(status_of(root).id, status_of(picking->run->options->output).id))
			context_warn(
				context, WARNING_GENERAL, file->path,
				"not added, as it lies in the output folder; move it out first");
		return false;
	}
	if (file_set_has(&picking->already_added, &status)) {
		context_warn(context, WARNING_GENERAL, file->path,
		             "left out, as a call that was stopped had already added it");
		return false;
	}
	if (picking->run->options->remove_inputs && status.type == OS_REGULAR &&
	    os_find_writer(file->path) == OS_HAS_WRITER) {
		context_warn(context, WARNING_GENERAL, file->path,
		             "a program is still writing it, so it is left for a later call");
		return false;
	}
	return true;
}

bool append_pick_inputs(struct merge_run *run, struct error *err)
{
	if (!run->options->append)
		return true;
	struct picking picking = {.run = run, .err = err};
	for (size_t i = 0; i < run->already_added.count; i++) {
		struct os_status status = status_of(run->already_added.items[i].path);
		if (file_is_in_state(&status, run->already_added.items[i].state))
			file_set_add(&picking.already_added, status);
	}
	sources_filter(&run->sources, may_be_added, &picking);
	file_set_free(&picking.totals);
	file_set_free(&picking.already_added);
	return !err->code;
}

static bool has_content(const struct sources *sources)
{
	for (size_t i = 0; i < sources->files.count; i++) {
		struct os_status status = status_of(sources->files.items[i].path);
		if (status.type != OS_REGULAR || status.size)
			return true;
	}
	return false;
}

bool append_has_work(struct merge_run *run, struct error *err)
{
	struct merge_source *files = run->sources.files.items;
	size_t count = run->sources.files.count;
	if (has_content(&run->sources)) {
		if (!files[count - 1].is_total)
			return true;
	} else {
		for (size_t i = 0; i < count; i++) {
			files[i].outcome = SOURCE_EMPTY;
			merge_tally_input(&run->tally, run->context, &files[i], err);
		}
		// An empty profile would fix a kind and a version before any input has shown them.
		context_warn(run->context, WARNING_GENERAL, run->options->output,
		             "not written, as no input holds a profile yet");
	}
	merge_tally_verdict(&run->tally, run->context, err);
	return false;
}

// Under these flags, an old output may be the only copy of earlier runs.
static bool check_old_outputs_are_kept(const struct merge_run *run, const struct output *outputs,
                                       size_t count, struct error *err)
{
	CLEANUP(file_set_free) struct file_set inputs = {0}, not_whole = {0};
	for (size_t i = 0; i < run->sources.files.count; i++) {
		const struct merge_source *file = &run->sources.files.items[i];
		file_set_add(&inputs, file->status);
		if (file->outcome == SOURCE_PARTIAL || file->outcome == SOURCE_SKIPPED)
			file_set_add(&not_whole, file->status);
	}
	for (const struct output *out = outputs; out < outputs + count; out++) {
		struct os_status old = status_of(out->path);
		if (!out->temporary)
			return refuse_output(run->options, err);
		if (!old.size)
			continue;
		if (file_set_has(&not_whole, &old))
			error_set(err, ERROR_INCOMPATIBLE,
			          "nothing was added, as it would lose data of its own with these "
			          "inputs and flags");
		else if (file_set_has(&inputs, &old))
			continue;
		else if (run->options->append)
			error_set(err, ERROR_IO,
			          "nothing was added, as another program has replaced it");
		else
			error_set(err, ERROR_USAGE,
			          "it may be the only copy of earlier runs; give --append to add "
			          "to it, or delete it first");
		return error_in_file(err, out->path);
	}
	return true;
}

// An input that the result replaces is not to be deleted.
static void list_removals(const struct merge_run *run, const struct output *outputs, size_t count,
                          removals *list)
{
	CLEANUP(file_set_free) struct file_set replaced = {0};
	for (size_t i = 0; i < count; i++)
		file_set_add(&replaced, status_of(outputs[i].path));
	for (size_t i = 0; i < run->sources.files.count; i++)
		if (!file_set_has(&replaced, &run->sources.files.items[i].status))
			removals_add(list, &run->sources.files.items[i],
			             !run->options->remove_inputs);
}

// A note that cannot be cleared is deleted with the lock file, so that is no failure.
static bool remove_inputs(struct merge_run *run, const removals *list, struct error *err)
{
	if (!removals_run(list, run->context, err))
		return false;
	append_lock_clear_note(&run->lock);
	return true;
}

bool append_commit_file(struct merge_run *run, struct output *out, struct error *err)
{
	const struct merge_options *options = run->options;
	out->durable = options->append || options->remove_inputs;
	if (out->durable && !check_old_outputs_are_kept(run, out, 1, err))
		return false;
	if (!options->remove_inputs)
		return output_commit(out, err);
	CLEANUP(vector_free) removals list = {0};
	list_removals(run, out, 1, &list);
	struct os_file_id old = status_of(out->path).id;
	if (!output_stage(out, err) ||
	    !append_note_removals(run, &list, out->temporary->path, err) ||
	    !output_commit(out, err))
		return false;
	// A mounted file is overwritten, so it did not become the staged file that the note names.
	if (os_same_file(status_of(out->path).id, old) && append_lock_clear_note(&run->lock))
		append_note_removals(run, &list, out->path, &(struct error){0});
	return remove_inputs(run, &list, err);
}

bool append_commit_folder(struct merge_run *run, struct output *outputs, size_t count,
                          struct error *err)
{
	if (!run->lock.is_held && lock_if_possible(run) && !complete_stopped_call(run, err))
		return false;
	CLEANUP(vector_free) removals list = {0};
	list_removals(run, outputs, count, &list);
	return check_old_outputs_are_kept(run, outputs, count, err) &&
	       append_replace_files(run, outputs, count, &list, err) &&
	       remove_inputs(run, &list, err);
}
