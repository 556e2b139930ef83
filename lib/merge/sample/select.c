// Chooses which roots stay: by their totals, or by their keys.
#include "hash/md5.h"
#include "merge/sample/sample.h"

static struct sample_root shortened(struct sample_root root, uint64_t frames,
                                    const struct context *context)
{
	if (root.num_callers >= frames || root.function.attributes)
		sample_lose_root(context, &root);
	if (root.num_callers >= frames) {
		root.callers += root.num_callers - (size_t)(frames - 1);
		root.num_callers = (size_t)(frames - 1);
	}
	root.function.attributes = 0;
	return root;
}

void sample_reduce_cold(struct sample_profile *profile, uint64_t threshold,
                        struct sample_cold_options options, const struct context *context)
{
	struct sample_adder adder = {&profile->arena, SAMPLE_OTHER_RUNS};
	sample_root_list *roots = &profile->roots;
	bool merge = options.merge && profile->traits.contexts;
	if (!merge && !options.trim)
		return;
	size_t num_warm = 0;
	while (num_warm < roots->count && roots->items[num_warm].function.total >= threshold)
		num_warm++;
	CLEANUP(vector_free) sample_root_list cold = {0};
	for (size_t i = num_warm; i < roots->count; i++) {
		if (merge)
			*vector_push(&cold) = shortened(roots->items[i], options.frames, context);
		else
			sample_lose_root(context, &roots->items[i]);
	}
	sample_combine_roots(&adder, &cold);
	roots->count = num_warm;
	CLEANUP(table_free) struct table warm = {0};
	sample_index_build(&warm, roots);
	for (size_t i = 0; i < cold.count; i++)
		if (!options.trim || cold.items[i].function.total >= threshold ||
		    sample_index_find(&warm, roots->items, &cold.items[i]) != TABLE_ABSENT)
			*vector_push(roots) = cold.items[i];
		else
			sample_lose_root(context, &cold.items[i]);
	sample_combine_roots(&adder, roots);
	sample_record_outcome(adder, context, NULL);
}

static bool is_hash_of(const struct name_pattern *pattern, const struct sample_root *root)
{
	const struct sample_name *name = root->function.name;
	return pattern->text && name->is_hash && !root->num_callers &&
	       name->hash == md5_name(span_of(pattern->text));
}

void sample_filter(struct sample_profile *profile, struct name_filter *filter,
                   const struct context *context)
{
	if (!name_filter_is_set(filter))
		return;
	CLEANUP(buffer_free) struct buffer key = {0};
	size_t kept = 0;
	for (size_t i = 0; i < profile->roots.count; i++) {
		const struct sample_root *root = &profile->roots.items[i];
		key.size = 0;
		sample_put_key(&key, root);
		if (!is_hash_of(&filter->drop, root) &&
		    (is_hash_of(&filter->keep, root) ||
		     name_filter_keeps(filter, buffer_span(&key))))
			profile->roots.items[kept++] = *root;
		else
			sample_lose_root(context, root);
	}
	profile->roots.count = kept;
}
