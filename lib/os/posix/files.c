#include "os/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

char *os_current_folder(void)
{
	return getcwd(NULL, 0);
}

char *os_real_path(const char *path)
{
	return realpath(path, NULL);
}

char *os_link_target(const char *path)
{
	char target[PATH_MAX];
	ssize_t size = readlink(path, target, sizeof target);
	return size > 0 ? strndup(target, (size_t)size) : NULL;
}

bool os_names_open_file(const char *path)
{
	return !strncmp(path, "/dev/std", 8) || !strncmp(path, "/dev/fd/", 8) ||
	       !strncmp(path, "/proc/self/fd/", 14);
}

static bool convert_status(bool is_known, const struct stat *from, struct os_status *status)
{
	*status = (struct os_status){0};
	if (!is_known)
		return false;
	status->type = S_ISREG(from->st_mode)   ? OS_REGULAR
	               : S_ISDIR(from->st_mode) ? OS_FOLDER
	                                        : OS_OTHER;
	status->id = (struct os_file_id){(uint64_t)from->st_dev, from->st_ino};
	status->size = (uint64_t)from->st_size;
	status->modified_ns =
		(uint64_t)from->st_mtim.tv_sec * 1000000000 + (uint64_t)from->st_mtim.tv_nsec;
	return true;
}

bool os_status_of(const char *path, struct os_status *status)
{
	struct stat found;
	return convert_status(!stat(path, &found), &found, status);
}

bool os_status_of_open(int fd, struct os_status *status)
{
	struct stat found;
	return convert_status(!fstat(fd, &found), &found, status);
}

bool os_is_own(int fd)
{
	struct stat status;
	return !fstat(fd, &status) && status.st_uid == geteuid();
}

bool os_rename(const char *from, const char *to)
{
	return !rename(from, to);
}

bool os_remove(const char *path)
{
	return !unlink(path);
}

bool os_make_folder(const char *path)
{
	return !mkdir(path, 0777);
}

bool os_remove_folder(const char *path)
{
	return !rmdir(path);
}

bool os_list_folder(const char *path, void (*visit)(void *state, const char *name, bool is_regular),
                    void *state)
{
	DIR *listing = opendir(path);
	if (!listing)
		return false;
	for (;;) {
		errno = 0;
		const struct dirent *entry = readdir(listing);
		if (!entry)
			break;
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			visit(state, entry->d_name, entry->d_type == DT_REG);
	}
	int reason = errno;
	closedir(listing);
	errno = reason;
	return !reason;
}

static bool sync_with(bool (*sync_call)(int fd), const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return false;
	// Some file systems cannot sync a folder, and say EINVAL.
	int reason = !sync_call(fd) && errno != EINVAL ? errno : 0;
	close(fd);
	errno = reason;
	return !reason;
}

bool os_sync_folder(const char *path)
{
	return sync_with(os_sync, path);
}

static bool sync_volume(int fd)
{
#ifdef __linux__
	return !syncfs(fd);
#else
	sync();
	return os_sync(fd);
#endif
}

bool os_sync_tree(const char *path)
{
	return sync_with(sync_volume, path);
}

int os_open(const char *path, enum os_open_mode mode)
{
	static const int flags[] = {
		[OS_READ] = O_RDONLY,
		[OS_READ_NO_WAIT] = O_RDONLY | O_NONBLOCK,
		[OS_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
		[OS_WRITE] = O_WRONLY,
		[OS_APPEND] = O_WRONLY | O_APPEND,
		[OS_LOCK_FILE] = O_RDWR | O_CREAT | O_NOFOLLOW,
	};
	int fd = open(path, flags[mode] | O_CLOEXEC | O_NOCTTY, 0666);
	if (fd < 0 && mode == OS_LOCK_FILE && errno == EACCES) {
		fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
		errno = EACCES;
	}
	return fd;
}

bool os_close(int fd)
{
	return !close(fd);
}

// Some CI runners hand down a pipe that does not block.
static bool wait_to_retry(int fd, short event)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){fd, event}, 1, -1);
	return true;
}

ptrdiff_t os_read(int fd, void *bytes, size_t size)
{
	ssize_t got;
	do
		got = read(fd, bytes, one_transfer(size));
	while (got < 0 && wait_to_retry(fd, POLLIN));
	return got;
}

ptrdiff_t os_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	return pread(fd, bytes, one_transfer(size), (off_t)offset);
}

bool os_write(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)bytes + done, one_transfer(size - done));
		if (put >= 0)
			done += (size_t)put;
		else if (!wait_to_retry(fd, POLLOUT))
			return false;
	}
	return true;
}

bool os_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = pwrite(fd, (const char *)bytes + done, one_transfer(size - done),
		                     (off_t)(offset + done));
		if (put >= 0)
			done += (size_t)put;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

bool os_resize(int fd, uint64_t size)
{
	return !ftruncate(fd, (off_t)size);
}

bool os_sync(int fd)
{
#ifdef F_FULLFSYNC // On macOS, fsync leaves the bytes in the drive's cache.
	if (!fcntl(fd, F_FULLFSYNC))
		return true;
#endif
	return !fsync(fd);
}

void os_copy_access(int fd, const char *path)
{
	struct stat old;
	if (stat(path, &old))
		return;
	// Only root may give a file away, but any member of the group may keep that.
	bool has_group = !fchown(fd, old.st_uid, old.st_gid) || !fchown(fd, (uid_t)-1, old.st_gid);
	// Another group gets no more than everyone had.
	mode_t allowed = has_group ? 0777 : (mode_t)(0707 | (old.st_mode & 07) << 3);
	fchmod(fd, old.st_mode & allowed);
}

bool os_lock(int fd)
{
	return !flock(fd, LOCK_EX);
}

bool os_is_terminal(int fd)
{
	return isatty(fd);
}

const void *os_map(int fd, size_t size)
{
	void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	return start == MAP_FAILED ? NULL : start;
}

void os_unmap(const void *start, size_t size)
{
	munmap((void *)start, size);
}

void os_evict(const void *start, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = -(uintptr_t)start % page;
	if (size >= lead + page)
		madvise((char *)start + lead, (size - lead) / page * page, MADV_DONTNEED);
}
