#include "io/output.h"

#include "io/path.h"
#include "io/text.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAIN_FROM (256 * KIB)
#define LINK_LIMIT 40

static size_t folder_length(const char *path)
{
	return (size_t)(path_file_name(path) - path);
}

// Unlike realpath, this also follows a link whose target does not exist yet.
static char *follow_links(const char *path)
{
	struct buffer result = {0};
	buffer_put_string(&result, path);
	char target[PATH_MAX];
	for (int i = 0; i < LINK_LIMIT; i++) {
		ssize_t size = readlink(buffer_string(&result), target, sizeof target);
		if (size <= 0)
			break;
		result.size = target[0] == '/' ? 0 : folder_length(result.data);
		buffer_put(&result, target, (size_t)size);
	}
	buffer_string(&result);
	return result.data;
}

void output_sibling(const char *path, const char *suffix, struct buffer *sibling)
{
	CLEANUP(memory_release) char *target = follow_links(path);
	size_t folder = folder_length(target);
	buffer_put(sibling, target, folder);
	buffer_printf(sibling, TEMPORARY_PREFIX "%.*s.%s", NAME_MAX - 32, target + folder, suffix);
}

static bool open_temporary(struct output *out, const struct stat *old, struct error *err)
{
	static atomic_uint serial;
	out->target = follow_links(out->path);
	CLEANUP(buffer_free) struct buffer name = {0};
	do {
		name.size = 0;
		buffer_put(&name, out->target, folder_length(out->target));
		buffer_printf(&name, TEMPORARY_PREFIX "%ld-%u.tmp", (long)getpid(),
		              atomic_fetch_add(&serial, 1));
		out->temporary = temporary_create(buffer_string(&name), &out->fd);
	} while (!out->temporary && errno == EEXIST);
	if (!out->temporary)
		return error_from_errno(err, out->path, "create");
	out->mode = OUTPUT_RENAME;
	if (old)
		fchmod(out->fd, old->st_mode & 0777);
	return true;
}

bool output_open(struct output *out, const char *path, struct error *err)
{
	*out = (struct output){.path = path, .fd = STDOUT_FILENO};
	if (!strcmp(path, "-")) {
		out->path = "standard output";
		out->mode = OUTPUT_STANDARD;
		return true;
	}
	struct stat old;
	if (stat(path, &old))
		return errno == ENOENT ? open_temporary(out, NULL, err)
		                       : error_from_errno(err, path, "create");
	// /dev/stdout and its like name an open file, which a rename would take from its owner.
	bool names_descriptor = !strncmp(path, "/dev/std", 8) || !strncmp(path, "/dev/fd/", 8) ||
	                        !strncmp(path, "/proc/self/fd/", 14);
	if (S_ISREG(old.st_mode) && !names_descriptor)
		return open_temporary(out, &old, err);
	out->fd = open(path, O_WRONLY | O_CLOEXEC | (S_ISREG(old.st_mode) ? O_APPEND : 0));
	if (out->fd < 0)
		return error_from_errno(err, path, "write");
	out->mode = OUTPUT_IN_PLACE;
	return true;
}

void output_to_memory(struct output *out)
{
	*out = (struct output){.path = "memory", .mode = OUTPUT_MEMORY, .fd = -1};
}

bool output_is_terminal(const struct output *out)
{
	return (out->mode == OUTPUT_STANDARD || out->mode == OUTPUT_IN_PLACE) && isatty(out->fd);
}

void output_guard_terminal(struct output *out)
{
	out->escapes = output_is_terminal(out);
}

static struct span escape(struct span text, struct buffer *escaped)
{
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '\n' || text.data[i] == '\t')
			buffer_put_char(escaped, text.data[i]);
		else
			text_put_printable(escaped, (struct span){text.data + i, 1});
	}
	return buffer_span(escaped);
}

static void write_all(struct output *out, struct span bytes)
{
	out->written += bytes.size;
	CLEANUP(buffer_free) struct buffer escaped = {0};
	if (out->escapes)
		bytes = escape(bytes, &escaped);
	while (bytes.size && !out->write_errno) {
		ssize_t put = write(out->fd, bytes.data, bytes.size);
		if (put >= 0)
			bytes = span_from(bytes, (size_t)put);
		else if (errno == EAGAIN) // Some CI runners hand down a pipe that does not block.
			poll(&(struct pollfd){out->fd, POLLOUT}, 1, -1);
		else if (errno != EINTR)
			out->write_errno = errno;
	}
}

static void flush(struct output *out)
{
	if (out->mode == OUTPUT_MEMORY)
		return;
	write_all(out, buffer_span(&out->pending));
	out->pending.size = 0;
}

void output_drain(struct output *out)
{
	if (out->pending.size >= DRAIN_FROM)
		flush(out);
}

void output_write(struct output *out, struct span bytes)
{
	if (out->mode == OUTPUT_MEMORY || bytes.size < DRAIN_FROM / 4) {
		buffer_put_span(&out->pending, bytes);
		output_drain(out);
	} else {
		flush(out);
		write_all(out, bytes);
	}
}

struct pieces {
	struct output *out;
	void (*fill)(void *shared, size_t index, struct buffer *piece);
	void *shared;
	size_t count;
	atomic_size_t taken, turn;
	pthread_mutex_t lock;
	pthread_cond_t turn_passed;
};

static void await_turn(struct pieces *pieces, size_t index)
{
	// A turn is short, unless the reader of a pipe is slow.
	for (int i = 0; i < 2000 && atomic_load(&pieces->turn) != index; i++)
		sched_yield();
	pthread_mutex_lock(&pieces->lock);
	while (atomic_load(&pieces->turn) != index)
		pthread_cond_wait(&pieces->turn_passed, &pieces->lock);
	pthread_mutex_unlock(&pieces->lock);
}

static void fill_and_write(void *shared, size_t lane)
{
	(void)lane;
	struct pieces *pieces = shared;
	CLEANUP(buffer_free) struct buffer piece = {0};
	for (size_t index; (index = atomic_fetch_add(&pieces->taken, 1)) < pieces->count;) {
		piece.size = 0;
		pieces->fill(pieces->shared, index, &piece);
		await_turn(pieces, index);
		output_write(pieces->out, buffer_span(&piece));
		pthread_mutex_lock(&pieces->lock);
		atomic_store(&pieces->turn, index + 1);
		pthread_cond_broadcast(&pieces->turn_passed);
		pthread_mutex_unlock(&pieces->lock);
	}
}

void output_pieces(struct output *out, struct pool *pool, size_t count,
                   void (*fill)(void *shared, size_t index, struct buffer *piece), void *shared)
{
	struct pieces pieces = {.out = out,
	                        .fill = fill,
	                        .shared = shared,
	                        .count = count,
	                        .lock = PTHREAD_MUTEX_INITIALIZER,
	                        .turn_passed = PTHREAD_COND_INITIALIZER};
	pool_for(pool, MIN(count, pool_threads(pool)), fill_and_write, &pieces);
	pthread_cond_destroy(&pieces.turn_passed);
	pthread_mutex_destroy(&pieces.lock);
}

static bool sync_folder(const struct output *out, struct error *err)
{
	CLEANUP(buffer_free) struct buffer folder = {0};
	buffer_put(&folder, out->target, folder_length(out->target));
	buffer_put_char(&folder, '.');
	int fd = open(buffer_string(&folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || (fsync(fd) && errno != EINVAL))
		error_from_errno(err, out->path, "sync the folder");
	if (fd >= 0)
		close(fd);
	return !err->code;
}

bool output_stage(struct output *out, struct error *err)
{
	flush(out);
	errno = out->write_errno;
	if (errno || (out->durable && out->mode == OUTPUT_RENAME && fsync(out->fd)))
		return error_from_errno(err, out->path, "write");
	if (out->mode == OUTPUT_MEMORY || out->mode == OUTPUT_STANDARD)
		return true;
	out->mode = OUTPUT_CLOSED;
	buffer_free(&out->pending);
	return !close(out->fd) || error_from_errno(err, out->path, "write");
}

bool output_commit(struct output *out, struct error *err)
{
	if (out->mode != OUTPUT_CLOSED && !output_stage(out, err))
		return false;
	if (!out->temporary)
		return true;
	if (rename(out->temporary->path, out->target))
		return error_from_errno(err, out->path, "replace");
	temporary_forget(out->temporary);
	out->temporary = NULL;
	return !out->durable || sync_folder(out, err);
}

void output_discard(struct output *out)
{
	if (out->mode == OUTPUT_IN_PLACE || out->mode == OUTPUT_RENAME)
		close(out->fd);
	if (out->temporary)
		unlink(out->temporary->path);
	temporary_forget(out->temporary);
	free(out->target);
	buffer_free(&out->pending);
	*out = (struct output){0};
}
