#include "pipeline/gcda/gcda.h"

#include "os/os.h"
#include "reader/gcda/gcda.h"
#include "symbol/demangle.h"

struct naming {
	struct gcda_tree *tree;
	struct buffer *failures; // One for each object.
};

static void name_object(void *shared, size_t index)
{
	const struct naming *naming = shared;
	struct gcda_object *object = &naming->tree->objects[index];
	struct span input = span_of(object->first_input);
	if (!span_ends_with(input, span_of(".gcda")))
		return;
	CLEANUP(buffer_free) struct buffer path = {0};
	buffer_put(&path, input.data, input.size - strlen("gcda"));
	buffer_put_string(&path, "gcno");
	if (!os_type_of(buffer_string(&path)))
		return;
	CLEANUP(input_close) struct input notes = {0};
	struct error err = {0};
	if (input_open(&notes, path.data, &err) &&
	    gcno_name_functions(notes.bytes, &object->file, &err))
		return;
	error_in_file(&err, path.data);
	error_describe(&err, &naming->failures[index]);
}

bool gcda_load(const struct context *context, struct merge_source *sources, size_t count,
               enum gcda_names names, struct gcda_tree *tree, struct error *err)
{
	if (!gcda_tree_merge(context, GCDA_AS_RUNTIME, sources, count, NULL, tree, err))
		return false;
	if (names == GCDA_NO_NAMES)
		return true;
	CLEANUP(memory_release)
	struct buffer *failures = memory_zeroed(tree->count, sizeof *failures);
	pool_for(context->pool, tree->count, name_object, &(struct naming){tree, failures});
	for (size_t i = 0; i < tree->count; i++) {
		if (failures[i].size)
			context_warn(context, WARNING_GENERAL, NULL, "%s; its names are not used",
			             buffer_string(&failures[i]));
		buffer_free(&failures[i]);
		struct gcda_file *file = &tree->objects[i].file;
		if (names == GCDA_READABLE_NAMES && file->num_functions)
			demangle_all(context->pool, &file->arena, &file->functions->name,
			             file->num_functions, sizeof *file->functions);
	}
	return true;
}

bool gcda_load_pair(const struct context *context, struct merge_source *sources, size_t count,
                    struct gcda_tree *first, struct gcda_tree *second, struct error *err)
{
	size_t split = 0;
	while (split < count && !sources[split].root)
		split++;
	if (!gcda_load(context, sources, split, GCDA_NO_NAMES, first, err) ||
	    !gcda_load(context, count ? sources + split : NULL, count - split, GCDA_NO_NAMES,
	               second, err))
		return false;
	if (first->count && second->count && !sources[0].relative && !sources[split].relative)
		second->objects[0].path = first->objects[0].path;
	return true;
}
