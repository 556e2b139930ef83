#include "model/coverage/source_path.h"

#include "io/path.h"
#include "os/os.h"
#include <ctype.h>

static char with_slash(char c)
{
	return (char)(c == '\\' ? '/' : c);
}

// The length of a leading "C:\", or of the "\\" before a server's name.
static size_t windows_root_size(struct span path)
{
	if (path.size > 2 && path.data[1] == ':' && with_slash(path.data[2]) == '/')
		return 3;
	bool has_server = span_starts_with(path, span_of("\\\\")) ||
	                  (OS_IS_WINDOWS && span_starts_with(path, span_of("//")));
	return has_server ? 2 : 0;
}

bool source_path_is_of_windows(struct span path)
{
	return windows_root_size(path);
}

bool source_path_is_absolute(struct span path)
{
	return windows_root_size(path) || (path.size && path.data[0] == '/');
}

struct cleaning {
	struct buffer *out;
	size_t start, root_end, kept; // ".." cannot remove what lies before kept.
};

static void put_root(struct cleaning *to, struct span root)
{
	for (size_t i = 0; i < root.size; i++)
		buffer_put_char(to->out, with_slash((char)toupper((uint8_t)root.data[i])));
	to->root_end = to->kept = to->out->size;
}

static void put_parts(struct cleaning *to, struct span path)
{
	struct buffer *out = to->out;
	if (out->size == to->start && span_take_prefix(&path, "/"))
		put_root(to, span_of("/"));
	for (struct span part; path.size;) {
		span_split(&path, '/', &part);
		bool goes_up = span_equal(part, span_of(".."));
		bool is_at_root = out->size == to->root_end && out->size > to->start;
		if (goes_up && out->size > to->kept) {
			do
				out->size--;
			while (out->size > to->kept && out->data[out->size] != '/');
		} else if (part.size && !span_equal(part, span_of(".")) &&
		           !(goes_up && is_at_root)) {
			if (out->size > to->root_end)
				buffer_put_char(out, '/');
			buffer_put_span(out, part);
			to->kept = goes_up ? out->size : to->kept;
		}
	}
}

void source_path_put_clean(struct buffer *out, struct span path)
{
	put_parts(&(struct cleaning){out, out->size, out->size, out->size}, path);
}

void source_path_put_joined(struct buffer *out, struct span folder, struct span name)
{
	struct cleaning to = {out, out->size, out->size, out->size};
	if (source_path_is_absolute(name)) {
		folder = name;
		name.size = 0;
	}
	size_t root_size = windows_root_size(folder);
	if (!root_size) {
		put_parts(&to, folder);
		put_parts(&to, name);
		return;
	}
	CLEANUP(buffer_free) struct buffer rest = {0};
	source_path_put_with_slashes(&rest, span_from(folder, root_size));
	buffer_put_char(&rest, '/');
	source_path_put_with_slashes(&rest, name);
	put_root(&to, (struct span){folder.data, root_size});
	put_parts(&to, buffer_span(&rest));
}

// Windows tells neither the slashes nor the cases apart.
static char as_compared(char c, bool is_of_windows)
{
	return is_of_windows ? with_slash((char)tolower((uint8_t)c)) : c;
}

struct span source_path_below(struct span path, const char *folder)
{
	bool is_of_windows = windows_root_size(path);
	size_t size = strlen(folder);
	if (!size)
		return path;
	size -= folder[size - 1] == '/';
	if (path.size <= size + 1 || as_compared(path.data[size], is_of_windows) != '/')
		return path;
	for (size_t i = 0; i < size; i++)
		if (as_compared(path.data[i], is_of_windows) !=
		    as_compared(folder[i], is_of_windows))
			return path;
	return span_from(path, size + 1);
}

bool source_text_open(struct input *in, const char *path, struct error *err)
{
	enum os_file_type type = os_type_of(path);
	if (type == OS_NO_FILE)
		return error_from_errno(err, path, "open it");
	if (type != OS_REGULAR)
		return error_set(err, ERROR_IO, "it is no regular file") ||
		       error_in_file(err, path);
	return input_open(in, strcmp(path, "-") ? path : "./-", err);
}

void source_path_put_with_slashes(struct buffer *out, struct span path)
{
	for (size_t i = 0; i < path.size; i++)
		buffer_put_char(out, with_slash(path.data[i]));
}

bool source_path_starts_with(struct span path, struct span start)
{
	for (size_t i = 0; i < start.size; i++)
		if (i == path.size || with_slash(path.data[i]) != with_slash(start.data[i]))
			return false;
	return true;
}

bool source_paths_share_their_ends(struct span a, struct span b)
{
	while (a.size && b.size)
		if (with_slash(a.data[--a.size]) != with_slash(b.data[--b.size]))
			return false;
	struct span rest = a.size ? a : b;
	return !rest.size || with_slash(rest.data[rest.size - 1]) == '/';
}

bool source_path_matches(struct span path, const char *pattern, const char *root)
{
	CLEANUP(buffer_free) struct buffer glob = {0}, text = {0};
	source_path_put_with_slashes(&glob, span_of(pattern));
	source_path_put_with_slashes(&text, path);
	if (span_ends_with(buffer_span(&glob), span_of("/")))
		buffer_put_char(&glob, '*');
	const char *whole = buffer_string(&text);
	pattern = buffer_string(&glob);
	if (!strchr(pattern, '/'))
		return os_glob_matches(pattern, path_file_name(whole));
	if (span_starts_with(span_of(pattern), span_of("./")))
		pattern += strlen("./");
	return os_glob_matches(pattern, whole) ||
	       (root && os_glob_matches(pattern, source_path_below(span_of(whole), root).data));
}

bool source_path_check_equivalences(const word_list *equivalences, struct error *err)
{
	for (size_t i = 0; i < equivalences->count; i++) {
		struct span to = span_of(equivalences->items[i]), from;
		if (!span_split(&to, ',', &from) || !from.size || !to.size)
			return error_set(err, ERROR_USAGE,
			                 "-path-equivalence takes FROM,TO, not '%s'",
			                 equivalences->items[i]);
	}
	return true;
}

void source_path_put_plain(struct buffer *out, struct span path)
{
	CLEANUP(buffer_free) struct buffer slashed = {0};
	source_path_put_with_slashes(&slashed, path);
	source_path_put_joined(out, span_of(""), (struct span){buffer_string(&slashed), path.size});
}

static void put_clean_folder(struct buffer *out, struct span folder)
{
	source_path_put_plain(out, folder);
	if (out->size && out->data[out->size - 1] != '/')
		buffer_put_char(out, '/');
}

const char *source_path_on_disk(struct span path, const word_list *equivalences,
                                struct arena *arena)
{
	for (size_t i = 0; i < equivalences->count; i++) {
		CLEANUP(buffer_free) struct buffer clean = {0}, start = {0}, moved = {0};
		struct span to = span_of(equivalences->items[i]), from;
		span_split(&to, ',', &from);
		source_path_put_plain(&clean, path);
		put_clean_folder(&start, from);
		if (!clean.size || !span_starts_with(buffer_span(&clean), buffer_span(&start)))
			continue;
		put_clean_folder(&moved, to);
		buffer_put_span(&moved, span_from(buffer_span(&clean), start.size));
		return arena_copy_span(arena, buffer_span(&moved)).data;
	}
	return NULL;
}
