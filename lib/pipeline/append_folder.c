// A folder is replaced a file at a time, so the step is made one that can be undone. The note first
// lists the files. Each old one is then renamed to a backup, and the staged one takes its place.
// The step is done once the removals have been added to the note: a call that finds no removals
// puts the backups back.
#include "pipeline/merge.h"

#include <errno.h>

struct replacement {
	const char *target, *staged, *backup;
	struct file_state state; // Of the new file.
};

typedef VECTOR(struct replacement) replacements;

static void add_replacement(replacements *list, struct replacement file, struct arena *arena)
{
	file.backup = arena_printf(arena, "%s.old", file.staged);
	*vector_push(list) = file;
}

static bool is_in_place(const struct replacement *file)
{
	struct os_status status;
	return os_status_of(file->target, &status) && file_is_in_state(&status, file->state);
}

static bool sync_output(const struct merge_run *run, struct error *err)
{
	const char *output = run->options->output;
	return os_sync_tree(output) || error_from_errno(err, output, "sync the folder");
}

static bool replace(const struct replacement *file, struct error *err)
{
	return ((os_rename(file->target, file->backup) || errno == ENOENT) &&
	        os_rename(file->staged, file->target)) ||
	       error_from_errno(err, file->target, "replace");
}

// Doing it twice does no harm, so it may itself be stopped anywhere.
static bool restore(const struct replacement *file, const struct context *context)
{
	os_remove(file->staged);
	if (!os_type_of(file->backup))
		return errno == ENOENT && (!is_in_place(file) || os_remove(file->target));
	if (is_in_place(file) || !os_type_of(file->target))
		return os_rename(file->backup, file->target);
	context_warn(context, WARNING_GENERAL, file->target,
	             "it has changed since a stopped call replaced it, so that call's inputs may "
	             "count twice in it; the file from before is %s",
	             file->backup);
	return true;
}

static bool undo(struct merge_run *run, const replacements *list, struct error *err)
{
	for (size_t i = 0; i < list->count; i++)
		if (!restore(&list->items[i], run->context))
			return error_from_errno(err, list->items[i].target, "restore");
	return !os_type_of(run->options->output) || sync_output(run, err);
}

static void delete_backups(const replacements *list, const struct context *context)
{
	for (size_t i = 0; i < list->count; i++)
		if (!os_remove(list->items[i].backup) && errno != ENOENT)
			context_warn(context, WARNING_GENERAL, list->items[i].backup,
			             "this backup is no longer needed, but cannot be deleted: %s",
			             strerror(errno));
}

static bool note_replacements(struct merge_run *run, const replacements *list, struct error *err)
{
	CLEANUP(buffer_free) struct buffer note = {0};
	CLEANUP(memory_release) char *folder = os_current_folder();
	if (!folder)
		return error_from_errno(err, NULL, "list the files to replace");
	buffer_put_string(&note, FOLDER_NOTE_MARK);
	buffer_put_u64(&note, list->count);
	for (size_t i = 0; i < list->count; i++) {
		note_put_state(&note, list->items[i].state);
		note_put_path(&note, folder, list->items[i].target);
		note_put_path(&note, folder, list->items[i].staged);
	}
	return append_lock_add_note(&run->lock, buffer_span(&note), err);
}

bool append_replace_files(struct merge_run *run, struct output *outputs, size_t count,
                          const removals *inputs, struct error *err)
{
	struct arena *arena = run->sources.arena;
	CLEANUP(vector_free) replacements list = {0};
	for (const struct output *out = outputs; out < outputs + count; out++) {
		struct os_status status;
		if (!os_status_of(out->temporary->path, &status))
			return error_from_errno(err, out->path, "write");
		const char *target = arena_copy_string(arena, out->target);
		add_replacement(&list,
		                (struct replacement){target, out->temporary->path,
		                                     .state = file_state_of(&status)},
		                arena);
	}
	if (!sync_output(run, err) || !note_replacements(run, &list, err))
		return false;
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++)
		ok = replace(&list.items[i], err);
	if (ok && sync_output(run, err) &&
	    append_note_removals(run, inputs, run->options->output, err)) {
		delete_backups(&list, run->context);
		for (size_t i = 0; i < count; i++) {
			temporary_forget(outputs[i].temporary);
			outputs[i].temporary = NULL;
		}
		return true;
	}
	if (undo(run, &list, &(struct error){0}))
		append_lock_clear_note(&run->lock);
	return false;
}

bool append_recover_folder(struct merge_run *run, struct span note, removals *pending,
                           enum removal_verdict *verdict, struct error *err)
{
	const char *output = run->options->output;
	struct arena *arena = run->sources.arena;
	if (run->lock.is_foreign)
		return error_about(
			err, output, ERROR_IO,
			"another user's call was stopped while it replaced these files; that "
			"user must repeat it first");
	struct error torn = {0};
	struct cursor c = cursor_over(span_from(note, strlen(FOLDER_NOTE_MARK)), &torn);
	CLEANUP(vector_free) replacements list = {0};
	for (uint64_t left = cursor_u64(&c, "the count"); left && cursor_ok(&c); left--) {
		struct replacement file = {.state = note_take_state(&c)};
		file.target = note_take_path(&c, arena);
		file.staged = note_take_path(&c, arena);
		add_replacement(&list, file, arena);
	}
	*verdict = REMOVALS_VOID;
	if (torn.code) // No file is touched before the whole list is on disk.
		return true;
	// With the output folder as its staged file, a whole list of removals is due.
	if (removals_from_note(span_from(note, strlen(FOLDER_NOTE_MARK) + c.pos), output, arena,
	                       pending) != REMOVALS_DUE)
		return undo(run, &list, err);
	*verdict = REMOVALS_DUE;
	delete_backups(&list, run->context);
	for (size_t i = 0; i < list.count; i++)
		if (!is_in_place(&list.items[i]))
			*verdict = REMOVALS_UNKNOWN;
	return true;
}
