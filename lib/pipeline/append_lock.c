#include "pipeline/append.h"

// The holder deletes the file before it lets go, so the one that we waited for may be stale.
static bool try_to_take(struct append_lock *lock, struct os_status *held, struct error *err)
{
	const char *path = buffer_string(&lock->path);
	lock->fd = os_open(path, OS_LOCK_FILE);
	if (lock->fd < 0)
		return error_from_errno(err, lock->output, "create its lock");
	struct os_status named;
	if (!os_lock(lock->fd) || !os_status_of_open(lock->fd, held))
		error_from_errno(err, lock->output, "lock it");
	else if (os_status_of(path, &named) && os_same_file(named.id, held->id))
		return true;
	os_close(lock->fd);
	return false;
}

bool append_lock_take(struct append_lock *lock, const char *output, struct error *err)
{
	*lock = (struct append_lock){.output = output};
	CLEANUP(buffer_free) struct buffer name = {0};
	buffer_put_string(&name, output);
	// total/ and total are one folder.
	while (name.size > 1 && os_is_separator(name.data[name.size - 1]))
		name.size--;
	output_sibling(buffer_string(&name), "lock", &lock->path);
	struct os_status held = {0};
	while (!try_to_take(lock, &held, err))
		if (err->code)
			return false;
	lock->is_held = true;
	lock->is_foreign = !os_is_own(lock->fd);
	if (!held.size)
		lock->temporary = temporary_adopt(lock->path.data);
	return true;
}

bool append_lock_read_note(const struct append_lock *lock, struct buffer *note, struct error *err)
{
	char block[4 * KIB];
	ptrdiff_t got;
	while ((got = os_read_at(lock->fd, block, sizeof block, note->size)) > 0)
		buffer_put(note, block, (size_t)got);
	return !got || error_from_errno(err, lock->output, "read its lock");
}

static bool replace_content(int fd, struct span content)
{
	return os_resize(fd, 0) &&
	       (!content.size || (os_write_at(fd, content.data, content.size, 0) && os_sync(fd)));
}

bool append_lock_write_note(struct append_lock *lock, struct span note, struct error *err)
{
	temporary_forget(lock->temporary);
	lock->temporary = NULL;
	bool written = replace_content(lock->fd, note) ||
	               error_from_errno(err, lock->output, "write to its lock");
	if (!written || !note.size)
		lock->temporary = temporary_adopt(lock->path.data);
	return written;
}

void append_lock_release(struct append_lock *lock)
{
	if (lock->temporary) {
		// First, or a signal could delete the file that the next holder has made.
		temporary_forget(lock->temporary);
		os_remove(lock->path.data);
	}
	if (lock->is_held)
		os_close(lock->fd);
	buffer_free(&lock->path);
	*lock = (struct append_lock){0};
}
