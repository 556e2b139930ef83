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
	lock->note_size = held.size;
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

// Without a note, the file is deleted when the call ends.
static bool cut_note(struct append_lock *lock, uint64_t size)
{
	lock->note_size = size;
	if (!size && !lock->temporary)
		lock->temporary = temporary_adopt(lock->path.data);
	return os_resize(lock->fd, size);
}

bool append_lock_add_note(struct append_lock *lock, struct span part, struct error *err)
{
	if (!lock->is_held)
		return true;
	temporary_forget(lock->temporary);
	lock->temporary = NULL;
	if (os_write_at(lock->fd, part.data, part.size, lock->note_size) && os_sync(lock->fd)) {
		lock->note_size += part.size;
		return true;
	}
	error_from_errno(err, lock->output, "write to its lock");
	cut_note(lock, lock->note_size);
	return false;
}

bool append_lock_clear_note(struct append_lock *lock)
{
	return !lock->is_held || cut_note(lock, 0);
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
