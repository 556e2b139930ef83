#include "pipeline/gcda/gcda.h"

#include "io/input.h"
#include "reader/gcda/gcda.h"
#include <unistd.h>

struct naming {
	struct gcda_tree *tree;
	struct buffer *complaints; // One for each object.
};

static void name_object(void *shared, size_t index)
{
	const struct naming *naming = shared;
	struct gcda_object *object = &naming->tree->objects[index];
	struct span origin = span_of(object->origin);
	if (!span_ends_with(origin, span_of(".gcda")))
		return;
	CLEANUP(buffer_free) struct buffer path = {0};
	buffer_put(&path, origin.data, origin.size - strlen("gcda"));
	buffer_put_string(&path, "gcno");
	if (access(buffer_string(&path), F_OK))
		return;
	CLEANUP(input_close) struct input notes = {0};
	struct error err = {0};
	if (input_open(&notes, path.data, &err) &&
	    gcno_name_functions(notes.bytes, &object->file, &err))
		return;
	error_in_file(&err, path.data);
	error_describe(&err, &naming->complaints[index]);
}

void gcda_tree_name_functions(const struct context *context, struct gcda_tree *tree)
{
	CLEANUP(memory_release)
	struct buffer *complaints = memory_zeroed(tree->count, sizeof *complaints);
	pool_for(context->pool, tree->count, name_object, &(struct naming){tree, complaints});
	for (size_t i = 0; i < tree->count; i++) {
		if (complaints[i].size)
			context_warn(context, WARNING_GENERAL, NULL, "%s; its names are not used",
			             buffer_string(&complaints[i]));
		buffer_free(&complaints[i]);
	}
}
