// A note is the mark, the states of the old output and the staged file, the number of files, and
// for each its state, a byte for the action and its absolute path with a NUL.
#include "pipeline/append.h"

#include "pipeline/kinds.h"
#include <errno.h>
#include <inttypes.h>

#define NOTE_MARK "proftool removals 1\n"

struct file_state file_state_of(const struct os_status *status)
{
	if (status->type == OS_FOLDER) // Its size and time change with any file in it.
		return (struct file_state){status->id.number};
	return (struct file_state){status->id.number, status->size, status->modified_ns};
}

bool file_is_in_state(const struct os_status *status, struct file_state state)
{
	struct file_state now = file_state_of(status);
	return !memcmp(&now, &state, sizeof now);
}

void removals_add(removals *list, const struct merge_source *source, bool keeps)
{
	if (source->is_total || source->status.type != OS_REGULAR || !strcmp(source->path, "-"))
		return;
	// Without content, only its name can show that a file is a profile.
	bool is_empty_run = source->outcome == SOURCE_EMPTY && kind_of_name(source->path);
	enum removal_action action =
		source->outcome == SOURCE_PARTIAL ? REMOVAL_SET_ASIDE : REMOVAL_DELETE;
	if (is_empty_run || source->outcome == SOURCE_WHOLE || source->outcome == SOURCE_PARTIAL)
		*vector_push(list) = (struct removal){source->path, file_state_of(&source->status),
		                                      keeps ? REMOVAL_KEEP : action};
}

static bool set_aside(const struct removal *file, const struct context *context)
{
	CLEANUP(buffer_free) struct buffer name = {0};
	buffer_printf(&name, "%s.%" PRIu64 SET_ASIDE_SUFFIX, file->path, file->state.inode);
	if (!os_rename(file->path, buffer_string(&name)))
		return false;
	context_warn(context, WARNING_GENERAL, file->path,
	             "merged only in part, so it is kept as %s, which no folder's merge takes",
	             name.data);
	return true;
}

static bool remove_file(const struct removal *file, const struct context *context)
{
	if (file->action == REMOVAL_KEEP)
		return true;
	bool has_writer = os_find_writer(file->path) == OS_HAS_WRITER;
	struct os_status now;
	if (!os_status_of(file->path, &now))
		return errno == ENOENT;
	if (!has_writer && file_is_in_state(&now, file->state))
		return file->action == REMOVAL_DELETE ? os_remove(file->path)
		                                      : set_aside(file, context);
	context_warn(context, WARNING_GENERAL, file->path,
	             "not deleted, as it has changed since it was read; the output has its earlier "
	             "counts, which would count twice if it still holds them and is merged again");
	return true;
}

bool removals_run(const removals *list, const struct context *context, struct error *err)
{
	size_t failures = 0;
	for (size_t i = 0; i < list->count; i++) {
		if (remove_file(&list->items[i], context) || errno == ENOENT)
			continue;
		struct error failure = {0};
		error_from_errno(&failure, list->items[i].path, "delete");
		context_error(context, &failure);
		failures++;
	}
	return !failures || error_set(err, ERROR_IO,
	                              "the output holds the %zu inputs that could not be deleted; "
	                              "delete them, or they would count twice",
	                              failures);
}

void note_put_state(struct buffer *note, struct file_state state)
{
	buffer_put_u64(note, state.inode);
	buffer_put_u64(note, state.size);
	buffer_put_u64(note, state.modified_ns);
}

void note_put_path(struct buffer *note, const char *folder, const char *path)
{
	if (!os_root_length(path))
		buffer_printf(note, "%s/", folder);
	buffer_put(note, path, strlen(path) + 1);
}

bool removals_to_note(const removals *list, const char *output, const char *staged,
                      struct buffer *note, struct error *err)
{
	buffer_put_string(note, NOTE_MARK);
	struct os_status old, status;
	CLEANUP(memory_release) char *folder = os_current_folder();
	if (!folder || !os_status_of(staged, &status))
		return error_from_errno(err, NULL, "list the inputs to delete");
	os_status_of(output, &old);
	note_put_state(note, file_state_of(&old));
	note_put_state(note, file_state_of(&status));
	buffer_put_u64(note, list->count);
	for (size_t i = 0; i < list->count; i++) {
		const struct removal *file = &list->items[i];
		note_put_state(note, file->state);
		buffer_put_char(note, (char)file->action);
		note_put_path(note, folder, file->path);
	}
	return true;
}

struct file_state note_take_state(struct cursor *c)
{
	struct file_state state;
	state.inode = cursor_u64(c, "an inode");
	state.size = cursor_u64(c, "a size");
	state.modified_ns = cursor_u64(c, "a time");
	return state;
}

const char *note_take_path(struct cursor *c, struct arena *arena)
{
	return arena_copy_span(arena, cursor_string(c, "a path")).data;
}

enum removal_verdict removals_from_note(struct span note, const char *output, struct arena *arena,
                                        removals *list)
{
	struct error err = {0};
	struct cursor c = cursor_over(note, &err);
	if (!span_equal(cursor_span(&c, strlen(NOTE_MARK), "the mark"), span_of(NOTE_MARK)))
		return REMOVALS_VOID;
	if (!cursor_left(&c)) // Older releases left only the mark while they replaced a folder.
		return REMOVALS_UNKNOWN;
	struct file_state old = note_take_state(&c);
	struct file_state staged = note_take_state(&c);
	struct os_status status;
	for (uint64_t left = cursor_u64(&c, "the count"); left && cursor_ok(&c); left--) {
		struct removal file = {.state = note_take_state(&c)};
		file.action = cursor_u8(&c, "an action");
		file.path = note_take_path(&c, arena);
		// Under another inode, the name has been deleted and used again.
		if (os_status_of(file.path, &status) && status.id.number == file.state.inode)
			*vector_push(list) = file;
	}
	if (!cursor_ok(&c) || !os_status_of(output, &status))
		return REMOVALS_VOID;
	if (file_is_in_state(&status, staged))
		return REMOVALS_DUE;
	return file_is_in_state(&status, old) ? REMOVALS_VOID : REMOVALS_UNKNOWN;
}
