#include "fold_lock.h"

#include "io/output.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_lock(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
	if (fd >= 0 || errno != EACCES)
		return fd;
	fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC); // Enough to wait for another user.
	errno = EACCES;
	return fd;
}

// The holder deletes the file before it lets go, so the one that we waited for may be stale.
static bool try_to_take(struct fold_lock *lock, struct stat *held, struct error *err)
{
	const char *path = buffer_string(&lock->path);
	lock->fd = open_lock(path);
	if (lock->fd < 0)
		return error_from_errno(err, lock->output, "create its lock");
	struct stat named;
	if (flock(lock->fd, LOCK_EX) || fstat(lock->fd, held))
		error_from_errno(err, lock->output, "lock it");
	else if (!stat(path, &named) && named.st_ino == held->st_ino)
		return true;
	close(lock->fd);
	return false;
}

bool fold_lock_take(struct fold_lock *lock, const char *output, struct error *err)
{
	*lock = (struct fold_lock){.output = output};
	CLEANUP(buffer_free) struct buffer name = {0};
	buffer_put_string(&name, output);
	while (name.size > 1 && name.data[name.size - 1] == '/') // total/ and total are one folder.
		name.size--;
	output_sibling(buffer_string(&name), "lock", &lock->path);
	struct stat held = {0};
	while (!try_to_take(lock, &held, err))
		if (err->code)
			return false;
	lock->is_held = true;
	lock->is_foreign = held.st_uid != geteuid();
	if (!held.st_size)
		lock->temporary = temporary_adopt(lock->path.data);
	return true;
}

bool fold_lock_read_note(const struct fold_lock *lock, struct buffer *note, struct error *err)
{
	char block[4 * KIB];
	ssize_t got;
	while ((got = pread(lock->fd, block, sizeof block, (off_t)note->size)) > 0)
		buffer_put(note, block, (size_t)got);
	return !got || error_from_errno(err, lock->output, "read its lock");
}

static bool replace_content(int fd, struct span content)
{
	if (ftruncate(fd, 0))
		return false;
	for (size_t done = 0; done < content.size;) {
		ssize_t put = pwrite(fd, content.data + done, content.size - done, (off_t)done);
		if (put < 0)
			return false;
		done += (size_t)put;
	}
	return !content.size || !fsync(fd);
}

bool fold_lock_write_note(struct fold_lock *lock, struct span note, struct error *err)
{
	temporary_forget(lock->temporary);
	lock->temporary = NULL;
	bool written = replace_content(lock->fd, note) ||
	               error_from_errno(err, lock->output, "write to its lock");
	if (!written || !note.size)
		lock->temporary = temporary_adopt(lock->path.data);
	return written;
}

void fold_lock_release(struct fold_lock *lock)
{
	if (lock->temporary) {
		// First, or a signal could delete the file that the next holder has made.
		temporary_forget(lock->temporary);
		unlink(lock->path.data);
	}
	if (lock->is_held)
		close(lock->fd);
	buffer_free(&lock->path);
	*lock = (struct fold_lock){0};
}
