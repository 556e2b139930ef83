// A note is the mark, the states of the old output and the witness, the number of files, and for
// each its state, a byte for sets_aside and its absolute path with a NUL. Without a witness it is
// only the mark.
#include "fold_removal.h"

#include "base/cursor.h"
#include "io/temporary.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#define NOTE_MARK "proftool removals 1\n"

static struct file_state state_of(const struct stat *status)
{
	if (S_ISDIR(status->st_mode)) // Its size and time change with any file in it.
		return (struct file_state){status->st_ino};
	return (struct file_state){status->st_ino, (uint64_t)status->st_size,
	                           (uint64_t)status->st_mtim.tv_sec * 1000000000 +
	                                   (uint64_t)status->st_mtim.tv_nsec};
}

static bool is_in_state(const struct stat *status, struct file_state state)
{
	struct file_state now = state_of(status);
	return !memcmp(&now, &state, sizeof now);
}

struct removal removal_of(const char *path, const struct stat *status, bool sets_aside)
{
	return (struct removal){path, state_of(status), sets_aside};
}

// A read lease is refused while there is a writer. That also finds a program in continuous mode,
// whose counts change in a mapping and leave the file's time as it was.
bool removal_has_writer(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	// A network file system refuses a lease for other reasons too.
	struct statfs system;
	bool can_tell = !fstatfs(fd, &system) && system.f_type != NFS_SUPER_MAGIC &&
	                (uint32_t)system.f_type != CIFS_SUPER_MAGIC &&
	                (uint32_t)system.f_type != SMB2_SUPER_MAGIC;
	// A writer that comes before the close sends a signal. This one is ignored by default.
	bool refused = can_tell && !fcntl(fd, F_SETSIG, SIGURG) && fcntl(fd, F_SETLEASE, F_RDLCK) &&
	               errno == EAGAIN;
	close(fd);
	return refused;
}

static bool set_aside(const struct removal *file, const struct context *context)
{
	CLEANUP(buffer_free) struct buffer name = {0};
	buffer_printf(&name, "%s.%" PRIu64 SET_ASIDE_SUFFIX, file->path, file->state.inode);
	if (rename(file->path, buffer_string(&name)))
		return false;
	context_warn(context, WARNING_GENERAL, file->path,
	             "merged only in part, so it is kept as %s, which no folder's merge takes",
	             name.data);
	return true;
}

static bool remove_file(const struct removal *file, const struct context *context)
{
	bool has_writer = removal_has_writer(file->path);
	struct stat now;
	if (stat(file->path, &now))
		return errno == ENOENT;
	if (!has_writer && is_in_state(&now, file->state))
		return file->sets_aside ? set_aside(file, context) : !unlink(file->path);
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
		context_warn(context, WARNING_BAD_INPUT, list->items[i].path, "cannot delete: %s",
		             strerror(errno));
		failures++;
	}
	return !failures || error_set(err, ERROR_IO,
	                              "the output holds the %zu inputs that could not be deleted; "
	                              "delete them, or they would count twice",
	                              failures);
}

static void put_state(struct buffer *note, struct file_state state)
{
	buffer_put_u64(note, state.inode);
	buffer_put_u64(note, state.size);
	buffer_put_u64(note, state.modified_ns);
}

bool removals_to_note(const removals *list, const char *output, const char *witness,
                      struct buffer *note, struct error *err)
{
	buffer_put_string(note, NOTE_MARK);
	if (!witness)
		return true;
	struct stat old, status;
	CLEANUP(memory_release) char *folder = getcwd(NULL, 0);
	if (!folder || stat(witness, &status))
		return error_from_errno(err, NULL, "list the inputs to delete");
	put_state(note, stat(output, &old) ? (struct file_state){0} : state_of(&old));
	put_state(note, state_of(&status));
	buffer_put_u64(note, list->count);
	for (size_t i = 0; i < list->count; i++) {
		const struct removal *file = &list->items[i];
		put_state(note, file->state);
		buffer_put_char(note, file->sets_aside);
		if (file->path[0] != '/')
			buffer_printf(note, "%s/", folder);
		buffer_put(note, file->path, strlen(file->path) + 1);
	}
	return true;
}

static struct file_state take_state(struct cursor *c)
{
	struct file_state state;
	state.inode = cursor_u64(c, "an inode");
	state.size = cursor_u64(c, "a size");
	state.modified_ns = cursor_u64(c, "a time");
	return state;
}

enum removal_verdict removals_from_note(struct span note, const char *output, struct arena *arena,
                                        removals *list)
{
	struct error err = {0};
	struct cursor c = cursor_over(note, &err);
	if (!span_equal(cursor_span(&c, strlen(NOTE_MARK), "the mark"), span_of(NOTE_MARK)))
		return REMOVALS_VOID;
	if (!cursor_left(&c))
		return REMOVALS_UNKNOWN;
	struct file_state old = take_state(&c);
	struct file_state witness = take_state(&c);
	struct stat status;
	for (uint64_t left = cursor_u64(&c, "the count"); left && cursor_ok(&c); left--) {
		struct removal file = {.state = take_state(&c)};
		file.sets_aside = cursor_u8(&c, "a flag");
		file.path = arena_copy_span(arena, cursor_string(&c, "a path")).data;
		// Under another inode, the name has been deleted and used again.
		if (!stat(file.path, &status) && status.st_ino == file.state.inode)
			*vector_push(list) = file;
	}
	if (!cursor_ok(&c) || stat(output, &status))
		return REMOVALS_VOID;
	if (is_in_state(&status, witness))
		return REMOVALS_DUE;
	return is_in_state(&status, old) ? REMOVALS_VOID : REMOVALS_UNKNOWN;
}
