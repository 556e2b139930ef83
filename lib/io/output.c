#include "io/output.h"

#include "base/stats.h"
#include "io/path.h"
#include "io/text.h"
#include "os/os.h"
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>

#define SPARE_SLOTS 6
#define MOST_SPARE_SLOTS 1024
#define MOST_HELD_BYTES (8 * MIB)
#define DRAIN_FROM (256 * KIB)
#define LINK_LIMIT 40
#define SIBLING_NAME_LIMIT 223 // It leaves room for a prefix and a suffix in a name of 255 bytes.

static size_t folder_length(const char *path)
{
	return (size_t)(path_file_name(path) - path);
}

// Unlike realpath, this also follows a link whose target does not exist yet.
static char *follow_links(const char *path)
{
	struct buffer result = {0};
	buffer_put_string(&result, path);
	for (int i = 0; i < LINK_LIMIT; i++) {
		CLEANUP(memory_release) char *target = os_link_target(buffer_string(&result));
		if (!target)
			break;
		result.size = os_root_length(target) ? 0 : folder_length(result.data);
		buffer_put_string(&result, target);
	}
	buffer_string(&result);
	return result.data;
}

void output_sibling(const char *path, const char *suffix, struct buffer *sibling)
{
	CLEANUP(memory_release) char *target = follow_links(path);
	size_t folder = folder_length(target);
	buffer_put(sibling, target, folder);
	buffer_printf(sibling, TEMPORARY_PREFIX "%.*s.%s", SIBLING_NAME_LIMIT, target + folder,
	              suffix);
}

static bool open_temporary(struct output *out, struct error *err)
{
	static atomic_uint serial;
	out->target = follow_links(out->path);
	CLEANUP(buffer_free) struct buffer name = {0};
	do {
		name.size = 0;
		buffer_put(&name, out->target, folder_length(out->target));
		buffer_printf(&name, TEMPORARY_PREFIX "%" PRIu64 "-%u.tmp", os_process_id(),
		              atomic_fetch_add(&serial, 1));
		out->temporary = temporary_create(buffer_string(&name), &out->fd);
	} while (!out->temporary && errno == EEXIST);
	if (!out->temporary)
		return error_from_errno(err, out->path, "create");
	out->mode = OUTPUT_RENAME;
	return true;
}

bool output_open(struct output *out, const char *path, struct error *err)
{
	*out = (struct output){.path = path, .fd = OS_STDOUT};
	if (!strcmp(path, "-")) {
		out->path = "standard output";
		out->mode = OUTPUT_STANDARD;
		return true;
	}
	enum os_file_type old = os_type_of(path);
	if (!old)
		return errno == ENOENT ? open_temporary(out, err)
		                       : error_from_errno(err, path, "create");
	// A rename would take /dev/stdout's file from the process that opened it.
	if (old == OS_REGULAR && !os_names_open_file(path)) {
		if (!open_temporary(out, err))
			return false;
		os_copy_access(out->fd, path);
		return true;
	}
	out->fd = os_open(path, old == OS_REGULAR ? OS_APPEND : OS_WRITE);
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
	return (out->mode == OUTPUT_STANDARD || out->mode == OUTPUT_IN_PLACE) &&
	       os_is_terminal(out->fd);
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
	stats_add_bytes(PHASE_WRITE, bytes.size);
	CLEANUP(buffer_free) struct buffer escaped = {0};
	if (out->escapes)
		bytes = escape(bytes, &escaped);
	if (!out->write_errno && !os_write(out->fd, bytes.data, bytes.size))
		out->write_errno = errno;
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

struct piece_slot {
	struct buffer text;
	atomic_bool is_filled;
};

// Pieces differ in size, so a thread leaves its piece in a slot and goes on to the next. Whoever
// fills the oldest one writes all that are ready.
struct pieces {
	struct output *out;
	void (*fill)(void *shared, size_t index, struct buffer *piece);
	void *shared;
	size_t count;
	struct piece_slot *slots;
	size_t num_slots, usual_lead;
	VECTOR(struct buffer) spare; // The latest is the likeliest to be in a cache.
	atomic_size_t num_taken, num_written, held_bytes;
	os_mutex lock;
	os_condition slot_freed;
};

// While one large piece is being filled, the other threads may run further ahead. That gains
// nothing while the writing is what is slow.
static bool has_room(const struct pieces *pieces, size_t index)
{
	size_t oldest = atomic_load(&pieces->num_written);
	if (index - oldest < pieces->usual_lead)
		return true;
	return index - oldest < pieces->num_slots && pieces->held_bytes < MOST_HELD_BYTES &&
	       !pieces->slots[oldest % pieces->num_slots].is_filled;
}

static struct buffer await_slot(struct pieces *pieces, size_t index)
{
	struct activity filling = stats_set_mode(WORK_WAITING);
	// A write is short, unless the reader of a pipe is slow.
	for (int i = 0; i < 2000 && !has_room(pieces, index); i++)
		os_yield();
	os_mutex_lock(&pieces->lock);
	while (!has_room(pieces, index))
		os_condition_wait(&pieces->slot_freed, &pieces->lock);
	struct buffer text = pieces->spare.count ? pieces->spare.items[--pieces->spare.count]
	                                         : (struct buffer){0};
	os_mutex_unlock(&pieces->lock);
	stats_switch(filling);
	text.size = 0;
	return text;
}

static void hand_in(struct pieces *pieces, size_t index, struct buffer text)
{
	struct activity filling = stats_set_mode(WORK_SERIAL);
	struct piece_slot *slot = &pieces->slots[index % pieces->num_slots];
	os_mutex_lock(&pieces->lock);
	slot->text = text;
	slot->is_filled = true;
	pieces->held_bytes += text.size;
	while (index == atomic_load(&pieces->num_written) && slot->is_filled) {
		os_mutex_unlock(&pieces->lock);
		output_write(pieces->out, buffer_span(&slot->text));
		os_mutex_lock(&pieces->lock);
		*vector_push(&pieces->spare) = slot->text;
		pieces->held_bytes -= slot->text.size;
		slot->is_filled = false;
		atomic_store(&pieces->num_written, ++index);
		os_condition_wake_all(&pieces->slot_freed);
		slot = &pieces->slots[index % pieces->num_slots];
	}
	os_mutex_unlock(&pieces->lock);
	stats_switch(filling);
}

static void fill_pieces(void *shared, size_t lane)
{
	(void)lane;
	struct pieces *pieces = shared;
	for (size_t index; (index = atomic_fetch_add(&pieces->num_taken, 1)) < pieces->count;) {
		struct buffer text = await_slot(pieces, index);
		pieces->fill(pieces->shared, index, &text);
		hand_in(pieces, index, text);
	}
}

void output_pieces(struct output *out, struct pool *pool, size_t count,
                   void (*fill)(void *shared, size_t index, struct buffer *piece), void *shared)
{
	struct pieces pieces = {.out = out,
	                        .fill = fill,
	                        .shared = shared,
	                        .count = count,
	                        .num_slots = MIN(count, pool_threads(pool)) + MOST_SPARE_SLOTS,
	                        .usual_lead = MIN(count, pool_threads(pool)) + SPARE_SLOTS,
	                        .lock = OS_MUTEX_INIT,
	                        .slot_freed = OS_CONDITION_INIT};
	pieces.slots = memory_zeroed(pieces.num_slots, sizeof *pieces.slots);
	pool_for(pool, MIN(count, POOL_MAX_THREADS), fill_pieces, &pieces);
	for (size_t i = 0; i < pieces.spare.count; i++)
		buffer_free(&pieces.spare.items[i]);
	vector_free(&pieces.spare);
	memory_free(pieces.slots);
}

static bool sync_folder(const struct output *out, struct error *err)
{
	CLEANUP(buffer_free) struct buffer folder = {0};
	buffer_put(&folder, out->target, folder_length(out->target));
	buffer_put_char(&folder, '.');
	return os_sync_folder(buffer_string(&folder)) ||
	       error_from_errno(err, out->path, "sync the folder");
}

bool output_stage(struct output *out, struct error *err)
{
	flush(out);
	errno = out->write_errno;
	if (errno || (out->durable && out->mode == OUTPUT_RENAME && !os_sync(out->fd)))
		return error_from_errno(err, out->path, "write");
	if (out->mode == OUTPUT_MEMORY || out->mode == OUTPUT_STANDARD)
		return true;
	out->mode = OUTPUT_CLOSED;
	buffer_free(&out->pending);
	return os_close(out->fd) || error_from_errno(err, out->path, "write");
}

struct copy {
	int from, to;
};

static bool copy_content(void *state)
{
	const struct copy *copy = state;
	char block[64 * KIB];
	uint64_t size = 0;
	ptrdiff_t got;
	while ((got = os_read(copy->from, block, sizeof block)) > 0 &&
	       os_write(copy->to, block, (size_t)got))
		size += (uint64_t)got;
	return !got && os_resize(copy->to, size) && os_sync(copy->to);
}

// A file that is mounted into a container cannot be replaced, only written to.
static bool overwrite_mounted_file(struct output *out, struct error *err)
{
	const char *result = out->temporary->path;
	struct copy copy = {os_open(result, OS_READ), -1};
	if (copy.from < 0 || (copy.to = os_open(out->target, OS_WRITE)) < 0) {
		error_from_errno(err, out->path, "write");
		os_remove(result);
	} else if (temporary_without_signals(copy_content, &copy)) {
		os_remove(result);
	} else {
		error_set(err, ERROR_IO,
		          "cannot write: %s; it is damaged now, but %s has the result",
		          strerror(errno), result);
	}
	if (copy.from >= 0)
		os_close(copy.from);
	if (copy.to >= 0)
		os_close(copy.to);
	return !err->code || error_in_file(err, out->path);
}

bool output_commit(struct output *out, struct error *err)
{
	if (out->mode != OUTPUT_CLOSED && !output_stage(out, err))
		return false;
	if (!out->temporary)
		return true;
	bool is_renamed = os_rename(out->temporary->path, out->target);
	if (!is_renamed && errno != EBUSY)
		return error_from_errno(err, out->path, "replace");
	bool is_there = is_renamed || overwrite_mounted_file(out, err);
	temporary_forget(out->temporary);
	out->temporary = NULL;
	return is_there && (!out->durable || sync_folder(out, err));
}

void output_discard(struct output *out)
{
	if (out->mode == OUTPUT_IN_PLACE || out->mode == OUTPUT_RENAME)
		os_close(out->fd);
	if (out->temporary)
		os_remove(out->temporary->path);
	temporary_forget(out->temporary);
	memory_free(out->target);
	buffer_free(&out->pending);
	*out = (struct output){0};
}
