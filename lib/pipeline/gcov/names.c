// names.c: where gcov looks for its inputs, and what it calls its outputs.
#include "pipeline/gcov/internal.h"

#include "hash/md5.h"
#include "io/path.h"

static struct span file_name_of(struct span path)
{
	size_t start = path.size;
	while (start && !os_is_separator(path.data[start - 1]))
		start--;
	return span_from(path, start);
}

static void drop_suffix(struct buffer *path)
{
	const char *dot = span_find_last(file_name_of(buffer_span(path)), '.');
	if (dot)
		path->size = (size_t)(dot - path->data);
}

// Takes a part of a path, and the separator after it.
static struct span take_part(struct span *rest)
{
	struct span part = {rest->data};
	while (part.size < rest->size && !os_is_separator(part.data[part.size]))
		part.size++;
	*rest = span_from(*rest, MIN(part.size + 1, rest->size));
	return part;
}

void gcov_put_stem(const struct gcov_options *options, const char *operand, struct buffer *out)
{
	const char *place = options->object_place;
	if (!place || !*place) {
		buffer_put_string(out, operand);
	} else if (os_type_of(place) == OS_FOLDER) {
		path_put_folder(out, place);
		buffer_put_string(out, path_file_name(operand));
	} else {
		buffer_put_string(out, place);
	}
	drop_suffix(out);
}

void gcov_put_canonical(struct span path, struct buffer *out)
{
	out->size = 0;
	if (path.size && os_is_separator(*path.data))
		buffer_put_char(out, '/');
	size_t root = out->size, fixed = root;
	while (path.size) {
		struct span part = take_part(&path);
		bool goes_up = span_equal(part, span_of(".."));
		if (goes_up && out->size > fixed && os_type_of(buffer_string(out))) {
			out->size -= file_name_of(buffer_span(out)).size;
			out->size -= out->size > root;
		} else if (part.size && !span_equal(part, span_of("."))) {
			buffer_put_repeated(out, '/', out->size > root);
			buffer_put_span(out, part);
			fixed = goes_up ? out->size : fixed;
		}
	}
}

struct span gcov_shown_name(const struct gcov_options *options, struct span path)
{
	struct span rest = path;
	if (options->source_prefix && *options->source_prefix &&
	    span_take_prefix(&rest, options->source_prefix) && rest.size &&
	    os_is_separator(*rest.data))
		return span_from(rest, 1);
	return path;
}

// No result has a separator, so no name from a file leads out of the current folder.
static void put_as_one_name(const struct gcov_options *options, struct span path,
                            struct buffer *out)
{
	if (!options->preserves_paths)
		path = file_name_of(path);
	if (OS_IS_WINDOWS && path.size >= 2 && path.data[1] == ':') {
		buffer_put(out, (char[]){path.data[0], '~'}, 2);
		path = span_from(path, 2);
	}
	while (path.size) {
		struct span part = take_part(&path);
		if (span_equal(part, span_of(".")))
			continue;
		buffer_put_span(out, span_equal(part, span_of("..")) ? span_of("^") : part);
		buffer_put_repeated(out, '#', path.size > 0);
	}
}

static void put_hash(struct span path, struct buffer *out)
{
	char digest[MD5_BYTES];
	md5_whole(path, (uint8_t *)digest);
	buffer_put_string(out, "##");
	buffer_put_hex(out, (struct span){digest, sizeof digest});
}

void gcov_put_listing_name(const struct gcov_options *options, const struct gcov_dialect *dialect,
                           struct span operand, struct span source, struct buffer *out)
{
	if (options->long_names && (!options->hashes_names || dialect->is_llvm) && operand.size &&
	    !span_equal(operand, source)) {
		put_as_one_name(options, operand, out);
		buffer_put_string(out, "##");
	}
	put_as_one_name(options, source, out);
	if (options->hashes_names)
		put_hash(source, out);
	buffer_put_string(out, ".gcov");
}

void gcov_put_document_name(const struct gcov_options *options, const struct gcov_dialect *dialect,
                            enum gcov_intermediate form, struct span operand, struct buffer *out)
{
	buffer_put_span(out, file_name_of(operand));
	if (dialect->names_json_by_stem) {
		drop_suffix(out);
		if (options->hashes_names) {
			put_hash(operand, out);
		} else if (options->preserves_paths && file_name_of(operand).size < operand.size) {
			buffer_put_string(out, "##");
			put_as_one_name(options, operand, out);
			drop_suffix(out);
		}
	}
	buffer_put_string(out, form == GCOV_JSON ? ".gcov.json.gz" : ".gcov");
}
