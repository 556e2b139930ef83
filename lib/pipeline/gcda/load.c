#include "pipeline/gcda/gcda.h"

bool gcda_load(const struct context *context, struct merge_source *sources, size_t count,
               struct gcda_tree *tree, struct error *err)
{
	return gcda_tree_merge(context, GCDA_AS_RUNTIME, sources, count, NULL, tree, err);
}

bool gcda_load_pair(const struct context *context, struct merge_source *sources, size_t count,
                    struct gcda_tree *first, struct gcda_tree *second, struct error *err)
{
	size_t split = 0;
	while (split < count && !sources[split].root)
		split++;
	if (!gcda_load(context, sources, split, first, err) ||
	    !gcda_load(context, count ? sources + split : NULL, count - split, second, err))
		return false;
	if (first->count && second->count && !sources[0].relative && !sources[split].relative)
		second->objects[0].path = first->objects[0].path;
	return true;
}
