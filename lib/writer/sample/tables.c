#include "writer/sample/internal.h"
#include <stdatomic.h>
#include <stdlib.h>

#define ROOTS_AT_A_TIME 512

struct marker {
	const struct sample_writer *writer;
	atomic_bool *used; // For each name.
};

// Looking first keeps the threads from fighting over the cache lines of common names.
static void set(atomic_bool *flag)
{
	if (!atomic_load_explicit(flag, memory_order_relaxed))
		atomic_store_explicit(flag, true, memory_order_relaxed);
}

static void mark_tree(struct marker *marker, const struct sample_function *function)
{
	set(&marker->used[function->name->index]);
	for (size_t i = 0; i < function->num_counts; i++) {
		const struct sample_count *count = &function->counts[i];
		if (count->name &&
		    (marker->writer->vtables || sample_role_of(count) != SAMPLE_VTABLE))
			set(&marker->used[count->name->index]);
	}
	for (size_t i = 0; i < function->num_callees; i++)
		mark_tree(marker, &function->callees[i]);
}

static void mark_roots(void *shared, size_t begin, size_t end)
{
	struct marker *marker = shared;
	for (size_t i = begin; i < end; i++) {
		sample_prefetch_roots(&marker->writer->profile->roots, i);
		const struct sample_root *root = &marker->writer->profile->roots.items[i];
		for (size_t k = 0; k < root->num_callers; k++)
			set(&marker->used[root->callers[k].name->index]);
		mark_tree(marker, &root->function);
	}
}

static void order_names(struct sample_writer *writer, const atomic_bool *used)
{
	const struct sample_names *store = writer->profile->names;
	size_t num_stored = sample_names_count(store), count = 0;
	CLEANUP(memory_release) struct span *texts = memory_alloc(num_stored, sizeof *texts);
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(num_stored, sizeof *order);
	for (uint32_t i = 0; i < num_stored; i++) {
		const struct sample_name *name = sample_names_at(store, i);
		texts[i] = name->text;
		if (used[i])
			order[count++] = (struct sort_item){name->hash, i};
	}
	if (writer->profile->traits.hashed)
		sort_by_key(order, count);
	else
		sort_by_name(writer->context->pool, order, count, texts);
	writer->positions = memory_alloc(num_stored, sizeof *writer->positions);
	for (size_t i = 0; i < count; i++)
		*vector_push(&writer->names) = sample_names_at(store, order[i].index);
	if (writer->profile->traits.parts &
	    PART_SOURCE_FILES) // Equal texts go by their source files.
		sample_sort_names(&writer->names);
	for (uint32_t i = 0; i < count; i++)
		writer->positions[writer->names.items[i]->index] = i;
}

static int context_order(const void *a, const void *b)
{
	return sample_key_order(*(const struct sample_root *const *)a,
	                        *(const struct sample_root *const *)b);
}

static void order_contexts(struct sample_writer *writer)
{
	const sample_root_list *roots = &writer->profile->roots;
	for (size_t i = 0; i < roots->count; i++)
		*vector_push(&writer->contexts) = &roots->items[i];
	stable_sort((char *)writer->contexts.items, roots->count, sizeof(void *), context_order);
	writer->context_positions = memory_alloc(roots->count, sizeof *writer->context_positions);
	for (uint32_t i = 0; i < roots->count; i++)
		writer->context_positions[writer->contexts.items[i] - roots->items] = i;
}

void sample_writer_build_tables(struct sample_writer *writer)
{
	const struct sample_profile *profile = writer->profile;
	CLEANUP(memory_release)
	atomic_bool *used = memory_zeroed(sample_names_count(profile->names), sizeof *used);
	struct marker marker = {writer, used};
	pool_for_ranges(writer->context->pool, profile->roots.count, ROOTS_AT_A_TIME, mark_roots,
	                &marker);
	order_names(writer, used);
	if (profile->traits.contexts && writer->options->encoding == SAMPLE_EXTENSIBLE &&
	    writer->release->has_context_table)
		order_contexts(writer);
}

void sample_writer_free(struct sample_writer *writer)
{
	vector_free(&writer->names);
	vector_free(&writer->contexts);
	memory_free(writer->positions);
	memory_free(writer->context_positions);
}
