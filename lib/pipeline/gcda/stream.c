#include "pipeline/gcda/gcda.h"

#include "algo/span_set.h"
#include "os/os.h"
#include "reader/gcda/gcda.h"
#include <errno.h>

struct stream_merge {
	const struct context *context;
	uint64_t file_weight, stream_weight;
	struct arena *paths;
	VECTOR(struct gcda_object) objects;
	struct span_set real_paths; // Of the objects.
};

// Two spellings of one file must share a sum, or the second would overwrite the first. Unlike
// os_real_path alone, this also serves for a file that does not exist yet.
static void put_real_path(struct buffer *out, struct span path)
{
	size_t root = os_root_length(path.data);
	CLEANUP(memory_release) char *start = root ? NULL : os_current_folder();
	buffer_put_span(out, start ? span_of(start) : (struct span){path.data, root});
	path = span_from(path, root);
	for (struct span part; path.size;) {
		span_split(&path, '/', &part);
		if (!part.size || span_equal(part, span_of(".")))
			continue;
		buffer_put_char(out, '/');
		buffer_put_span(out, part);
		CLEANUP(memory_release) char *real = os_real_path(buffer_string(out));
		if (real) {
			out->size = 0;
			buffer_put_string(out, real);
		}
	}
}

static bool read_old_file(struct gcda_object *object, uint64_t weight, struct error *err)
{
	if (!os_type_of(object->path) && errno == ENOENT)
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
	CLEANUP(buffer_free) struct buffer real = {0};
	put_real_path(&real, path);
	uint32_t index = span_set_intern(&merge->real_paths, buffer_span(&real), merge->paths);
	if (index < merge->objects.count)
		return &merge->objects.items[index];
	struct gcda_object *object = vector_push(&merge->objects);
	*object = (struct gcda_object){arena_copy_span(merge->paths, path).data};
	return read_old_file(object, merge->file_weight, err) ? object : NULL;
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
	gcda_weigh(&file, merge->stream_weight);
	struct gcda_losses losses = {0};
	struct error refusal = {0};
	if (!gcda_merge(&object->file, &file, GCDA_AS_GCOV_TOOL, &losses, &refusal))
		return error_set(c->err, refusal.code, "the entry for %.*s: %s", SPAN_ARG(path),
		                 refusal.cause);
	gcda_record_losses(merge->context, object->path, &losses);
	return true;
}

bool gcda_stream_merge(const struct context *context, const struct input *stream,
                       const uint64_t weights[2], struct arena *paths, struct gcda_tree *tree,
                       struct error *err)
{
	struct stream_merge merge = {context, weights[0], weights[1], paths};
	struct cursor c = cursor_over(stream->bytes, err);
	bool ok = true;
	while (ok && cursor_left(&c))
		ok = add_entry(&merge, &c);
	*tree = (struct gcda_tree){merge.objects.items, merge.objects.count};
	span_set_free(&merge.real_paths);
	return ok || error_in_file(err, stream->path);
}
