#include "io/input.h"

#include "io/compress.h"
#include "io/text.h"

#define MAP_FROM (256 * KIB)
#define STREAM_STEP (64 * KIB)

// Listed, so that the error for a page that has vanished can name its file.
struct input_mapping {
	struct input_mapping *next, **link;
	struct span bytes;
	char path[];
};

static struct input_mapping *mappings;
static os_mutex mappings_lock = OS_MUTEX_INIT;

static void unmap(void *resource)
{
	struct input_mapping *mapping = resource;
	os_mutex_lock(&mappings_lock);
	*mapping->link = mapping->next;
	if (mapping->next)
		mapping->next->link = mapping->link;
	os_mutex_unlock(&mappings_lock);
	os_unmap(mapping->bytes.data, mapping->bytes.size);
	memory_free(mapping);
}

static bool map(struct input *in, int fd, size_t size)
{
	size_t path_size = strlen(in->path) + 1;
	struct input_mapping *mapping = memory_alloc(1, sizeof *mapping + path_size);
	*mapping = (struct input_mapping){.link = &mappings, .bytes = {os_map(fd, size), size}};
	if (!mapping->bytes.data) {
		memory_free(mapping);
		return false;
	}
	memcpy(mapping->path, in->path, path_size);
	os_mutex_lock(&mappings_lock);
	mapping->next = mappings;
	if (mappings)
		mappings->link = &mapping->next;
	mappings = mapping;
	os_mutex_unlock(&mappings_lock);
	memory_guard(unmap, mapping);
	in->mapping = mapping;
	in->bytes = mapping->bytes;
	return true;
}

const char *input_mapped_at(const void *address)
{
	os_mutex_lock(&mappings_lock);
	const struct input_mapping *mapping = mappings;
	while (mapping &&
	       (uintptr_t)address - (uintptr_t)mapping->bytes.data >= mapping->bytes.size)
		mapping = mapping->next;
	os_mutex_unlock(&mappings_lock);
	return mapping ? mapping->path : NULL;
}

typedef bool (*screen)(struct span head);

static bool pass_screen(screen may_be_profile, struct span head, const char *what,
                        struct error *err)
{
	head.size = INPUT_HEAD;
	CLEANUP(buffer_free) struct buffer utf8 = {0};
	if (text_is_utf16(head)) {
		// The head may end between the halves of a surrogate pair.
		if (!text_from_utf16(head, &utf8, &(struct error){0}))
			text_from_utf16((struct span){head.data, head.size - 2}, &utf8,
			                &(struct error){0});
		head = buffer_span(&utf8);
	}
	return may_be_profile(text_without_bom(head)) ||
	       error_set(err, ERROR_MALFORMED, "not a profile: the %s starts like no known format",
	                 what);
}

static bool has_shrunk(const struct input *in)
{
	struct os_status now;
	return os_status_of(in->path, &now) && os_same_file(now.id, in->file.id) &&
	       now.size < in->file.size;
}

static bool report_shrinking(struct error *err)
{
	return error_set(err, ERROR_IO, "truncated while it was being read");
}

static bool read_all(struct input *in, int fd, size_t expected, screen may_be_profile,
                     struct error *err)
{
	for (;;) {
		// One byte more than expected shows the end without a second call.
		size_t room = in->copy.size < expected ? expected - in->copy.size + 1 : STREAM_STEP;
		ptrdiff_t got = os_read(fd, buffer_extend(&in->copy, room), room);
		in->copy.size -= room - (got > 0 ? (size_t)got : 0);
		if (got < 0)
			return error_from_errno(err, in->path, "read");
		if (!got || (expected && in->copy.size == expected))
			break;
		if (may_be_profile && in->copy.size > INPUT_HEAD) {
			struct span head = buffer_span(&in->copy);
			if (!compress_format_of(head) &&
			    !pass_screen(may_be_profile, head, "stream", err))
				return false;
			may_be_profile = NULL;
		}
	}
	// A text profile that was cut between two functions would pass for whole.
	if (in->copy.size < expected && has_shrunk(in))
		return report_shrinking(err);
	in->bytes = buffer_span(&in->copy);
	return true;
}

static bool load(struct input *in, int fd, bool may_map, screen may_be_profile, struct error *err)
{
	if (!os_status_of_open(fd, &in->file))
		return error_from_errno(err, in->path, "read");
	in->is_stream |= in->file.type != OS_REGULAR;
	if (in->is_stream)
		return read_all(in, fd, 0, may_be_profile, err);
	if (in->file.size > PTRDIFF_MAX)
		memory_exhausted();
	size_t size = (size_t)in->file.size;
	return (may_map && size >= MAP_FROM && map(in, fd, size)) ||
	       read_all(in, fd, size, NULL, err);
}

static void replace_bytes(struct input *in, struct buffer *bytes)
{
	input_close(in);
	in->copy = *bytes;
	in->bytes = buffer_span(bytes);
	*bytes = (struct buffer){0};
}

static bool unpack(struct span packed, screen may_be_profile, struct buffer *plain,
                   struct error *err)
{
	if (may_be_profile) {
		if (!compress_unpack(packed, INPUT_HEAD + 1, plain, err))
			return false;
		if (plain->size <= INPUT_HEAD)
			return true;
		if (!pass_screen(may_be_profile, buffer_span(plain), compress_format_of(packed),
		                 err))
			return false;
		plain->size = 0;
	}
	return compress_unpack(packed, UINT64_MAX, plain, err);
}

static bool decode(struct input *in, screen may_be_profile, struct error *err)
{
	CLEANUP(buffer_free) struct buffer plain = {0};
	in->disk_size = in->bytes.size;
	if (compress_format_of(in->bytes)) {
		if (!unpack(in->bytes, may_be_profile, &plain, err))
			return false;
		replace_bytes(in, &plain);
	}
	if (text_is_utf16(in->bytes)) {
		if (!text_from_utf16(in->bytes, &plain, err))
			return false;
		replace_bytes(in, &plain);
	}
	in->bytes = text_without_bom(in->bytes);
	return true;
}

static void close_file(void *fd)
{
	if (*(int *)fd != OS_STDIN)
		os_close(*(int *)fd);
}

bool input_open(struct input *in, const char *path, struct error *err)
{
	return input_open_screened(in, path, NULL, err);
}

static bool open_and_load(struct input *in, bool may_map, screen may_be_profile, struct error *err)
{
	int fd = in->is_stream ? OS_STDIN : os_open(in->path, OS_READ);
	if (fd < 0)
		return error_from_errno(err, in->path, "open");
	memory_guard(close_file, &fd);
	bool loaded = load(in, fd, may_map, may_be_profile, err);
	memory_unguard(&fd);
	close_file(&fd);
	return loaded;
}

bool input_open_screened(struct input *in, const char *path, screen may_be_profile,
                         struct error *err)
{
	*in = (struct input){.path = path, .is_stream = !strcmp(path, "-")};
	return (open_and_load(in, true, may_be_profile, err) && decode(in, may_be_profile, err)) ||
	       error_in_file(err, path);
}

bool input_open_verbatim(struct input *in, const char *path, struct error *err)
{
	*in = (struct input){.path = path};
	if (os_type_of(path) > OS_REGULAR || !strcmp(path, "-"))
		error_set(err, ERROR_USAGE, "this is not a regular file");
	return (!err->code && open_and_load(in, true, NULL, err)) || error_in_file(err, path);
}

bool input_open_copy(struct input *in, const char *path, screen may_be_profile, struct error *err)
{
	*in = (struct input){.path = path};
	return (open_and_load(in, false, may_be_profile, err) && decode(in, may_be_profile, err)) ||
	       error_in_file(err, path);
}

bool input_from_memory(struct input *in, const char *name, struct span bytes, struct error *err)
{
	*in = (struct input){.path = name, .bytes = bytes, .is_stream = true};
	return decode(in, NULL, err) || error_in_file(err, name);
}

bool input_is_intact(const struct input *in, struct error *err)
{
	return !in->mapping || !has_shrunk(in) || report_shrinking(err) ||
	       error_in_file(err, in->path);
}

void input_evict(const struct input *in, const void *start, size_t size)
{
	if (in->mapping)
		os_evict(start, size);
}

void input_close(struct input *in)
{
	if (in->mapping) {
		memory_unguard(in->mapping);
		unmap(in->mapping);
	}
	in->mapping = NULL;
	in->bytes = (struct span){0};
	buffer_free(&in->copy);
}
