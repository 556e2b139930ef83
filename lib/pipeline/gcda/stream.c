#include "pipeline/gcda/gcda.h"

#include "algo/span_set.h"
#include "merge/gcda/gcda.h"
#include "reader/gcda/gcda.h"
#include <errno.h>
#include <stdlib.h>

struct stream_merge {
	const struct context *context;
	struct gcda_stream_weights weights;
	struct arena *paths;
	VECTOR(struct gcda_object) objects; // Each origin is the path in its one true spelling.
	struct span_set origins;
};

// Two spellings of one file must share a sum, or the second would overwrite the first. Unlike
// realpath alone, this also serves for a file that does not exist yet.
static void put_true_path(struct buffer *out, struct span path)
{
	CLEANUP(memory_release) char *start = realpath(path.data[0] == '/' ? "/" : ".", NULL);
	buffer_put_string(out, start ? start : ".");
	bool exists = true;
	for (struct span part; path.size;) {
		span_split(&path, '/', &part);
		if (!part.size || span_equal(part, span_of(".")))
			continue;
		buffer_put_char(out, '/');
		buffer_put_span(out, part);
		if (!exists)
			continue;
		CLEANUP(memory_release) char *real = realpath(buffer_string(out), NULL);
		exists = real;
		if (exists) {
			out->size = 0;
			buffer_put_string(out, real);
		}
	}
}

static bool read_old_file(struct gcda_object *object, uint64_t weight, struct error *err)
{
	struct stat status;
	if (stat(object->path, &status) && errno == ENOENT)
		return true;
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, object->path, err) || !gcda_read(in.bytes, &object->file, err))
		return error_in_file(err, object->path);
	gcda_weigh(&object->file, weight);
	return true;
}

static struct gcda_object *object_at(struct stream_merge *merge, struct span path,
                                     struct error *err)
{
	CLEANUP(buffer_free) struct buffer origin = {0};
	put_true_path(&origin, path);
	uint32_t index = span_set_intern(&merge->origins, buffer_span(&origin), merge->paths);
	if (index < merge->objects.count)
		return &merge->objects.items[index];
	struct gcda_object *object = vector_push(&merge->objects);
	*object = (struct gcda_object){arena_copy_span(merge->paths, path).data,
	                               merge->origins.list.items[index].data};
	return read_old_file(object, merge->weights.on_disk, err) ? object : NULL;
}

static bool add_entry(struct stream_merge *merge, struct cursor *c)
{
	CLEANUP(gcda_file_free) struct gcda_file file = {0};
	struct span path;
	if (!gcda_read_stream_entry(c, &path, &file))
		return false;
	struct gcda_object *object = object_at(merge, path, c->err);
	if (!object)
		return false;
	gcda_weigh(&file, merge->weights.in_stream);
	struct gcda_remarks remarks = {0};
	struct error refusal = {0};
	if (!gcda_merge(&object->file, &file, GCDA_AS_GCOV_TOOL, &remarks, &refusal))
		return error_set(c->err, refusal.code, "the entry for %.*s: %s", SPAN_ARG(path),
		                 refusal.cause);
	gcda_warn_of_remarks(merge->context, object->path, &remarks);
	return true;
}

bool gcda_stream_merge(const struct context *context, const struct input *stream,
                       struct gcda_stream_weights weights, struct arena *paths,
                       struct gcda_tree *tree, struct error *err)
{
	struct stream_merge merge = {context, weights, paths};
	struct cursor c = cursor_over(stream->bytes, err);
	bool ok = true;
	while (ok && cursor_left(&c))
		ok = add_entry(&merge, &c);
	*tree = (struct gcda_tree){merge.objects.items, merge.objects.count};
	span_set_free(&merge.origins);
	return ok || error_in_file(err, stream->path);
}
