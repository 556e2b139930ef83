// A heap profile as a view. Its functions are those that call the allocator, and go by their GUID
// if their name is unknown. Each has a count for each call stack: the bytes allocated there.
#include "pipeline/kinds.h"
#include "pipeline/memprof/memprof.h"

#include <inttypes.h>

struct source {
	struct memprof_file file;
	memprof_context_list contexts;
	struct span *frame_names;
};

static void grow_tree(const void *shared, struct view_tree *tree)
{
	const struct source *source = shared;
	for (size_t i = 0; i < source->contexts.count; i++) {
		const struct memprof_context *context = &source->contexts.items[i];
		const struct memprof_stack *stack =
			&source->file.profile.stacks.items[context->stack];
		uint32_t node = VIEW_NO_PARENT;
		for (size_t depth = stack->length; depth--;)
			node = view_tree_add(tree, node, source->frame_names[stack->frames[depth]],
			                     depth ? 0 : context->total_size);
	}
}

static void free_source(void *shared)
{
	struct source *source = shared;
	memprof_file_free(&source->file);
	vector_free(&source->contexts);
	memory_free(source);
}

static uint64_t allocation_count(const struct view_function *function)
{
	return *(const uint64_t *)function->origin;
}

static const struct view_provider provider = {.kind = KIND_MEMPROF,
                                              .unit = "bytes",
                                              .grow_tree = grow_tree,
                                              .allocation_count = allocation_count,
                                              .free_source = free_source};

static struct span *name_frames(const struct memprof_profile *profile, struct arena *arena)
{
	struct span *names = ARENA_ARRAY(arena, struct span, profile->frames.count);
	for (size_t i = 0; i < profile->frames.count; i++) {
		uint64_t guid = profile->frames.items[i].function;
		names[i] = memprof_name_of(profile, guid);
		if (!names[i].size)
			names[i] = span_of(arena_printf(arena, "0x%" PRIx64, guid));
	}
	return names;
}

// As for the compiler, it does not matter whether a frame was inlined.
static uint64_t *hash_frames(const struct source *source, const struct symbol_remapping *remapping)
{
	const struct memprof_profile *profile = &source->file.profile;
	uint64_t *hashes = memory_alloc(profile->frames.count, sizeof *hashes);
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct memprof_frame *frame = &profile->frames.items[i];
		hashes[i] = table_key_of_pair(
			remapping ? symbol_remapping_key(remapping, source->frame_names[i])
				  : frame->function,
			(uint64_t)frame->line_offset << 32 | frame->column);
	}
	return hashes;
}

static uint64_t hash_stack(const struct memprof_stack *stack, const uint64_t *frame_hashes)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < stack->length; i++)
		hash = table_key_of_pair(hash, frame_hashes[stack->frames[i]]);
	return hash;
}

static void add_functions(struct view *view, struct view_pairing pairing)
{
	const struct source *source = view->source;
	const struct memprof_profile *profile = &source->file.profile;
	size_t most = source->contexts.count;
	CLEANUP(memory_release) uint64_t *frame_hashes = hash_frames(source, pairing.remapping);
	CLEANUP(memory_release) view_count_list *counts = memory_zeroed(most, sizeof *counts);
	CLEANUP(table_free) struct table function_by_guid = {0};
	uint64_t *allocations = ARENA_ZEROED(&view->arena, uint64_t, most);
	view->functions = ARENA_ARRAY(&view->arena, struct view_function, most);
	for (size_t i = 0; i < most; i++) {
		const struct memprof_context *context = &source->contexts.items[i];
		const struct memprof_stack *stack = &profile->stacks.items[context->stack];
		if (!stack->length)
			continue;
		uint64_t guid = memprof_frame_at(profile, context->stack, 0)->function;
		struct span name = source->frame_names[stack->frames[0]];
		uint32_t index =
			table_intern(&function_by_guid, guid, (uint32_t)view->num_functions);
		if (index == view->num_functions)
			view->functions[view->num_functions++] = (struct view_function){
				name, name, guid, .origin = &allocations[index],
				.lacks_name = !memprof_name_of(profile, guid).size};
		allocations[index] = saturating_sum(allocations[index], context->alloc_count);
		view->functions[index].ran |= context->alloc_count > 0;
		*vector_push(&counts[index]) = (struct view_count){
			{0, hash_stack(stack, frame_hashes)}, context->total_size};
	}
	for (size_t i = 0; i < view->num_functions; i++) {
		view_take_counts(&view->functions[i], &counts[i], pairing.wanted, &view->arena);
		vector_free(&counts[i]);
	}
}

static void add_figures(struct view *view, const memprof_context_list *contexts)
{
	uint64_t allocations = 0, cold = 0, cold_bytes = 0;
	for (size_t i = 0; i < contexts->count; i++) {
		const struct memprof_context *context = &contexts->items[i];
		allocations = saturating_sum(allocations, context->alloc_count);
		if (!memprof_is_cold(context))
			continue;
		cold++;
		cold_bytes = saturating_sum(cold_bytes, context->total_size);
	}
	view_add_figure(view, "allocations", "Allocations", allocations);
	view_add_figure(view, "contexts", "Allocation contexts", contexts->count);
	view_add_figure(view, "cold_contexts", "Cold contexts", cold);
	view_add_figure(view, "cold_bytes", "Cold bytes", cold_bytes);
}

static void add_allocations(struct view *view)
{
	const struct source *source = view->source;
	const struct memprof_profile *profile = &source->file.profile;
	view->num_frames = profile->frames.count;
	view->frames = ARENA_ARRAY(&view->arena, struct view_frame, view->num_frames);
	for (size_t i = 0; i < view->num_frames; i++) {
		const struct memprof_frame *frame = &profile->frames.items[i];
		struct memprof_location place = memprof_location_of(profile, frame);
		view->frames[i] = (struct view_frame){
			source->frame_names[i], frame->line_offset, frame->column,
			frame->is_inline,       place.file,         place.line};
	}
	view->num_allocations = source->contexts.count;
	view->allocations =
		ARENA_ARRAY(&view->arena, struct view_allocation, view->num_allocations);
	for (size_t i = 0; i < view->num_allocations; i++) {
		const struct memprof_context *context = &source->contexts.items[i];
		const struct memprof_stack *stack = &profile->stacks.items[context->stack];
		view->allocations[i] = (struct view_allocation){
			.frames = stack->frames,
			.depth = stack->length,
			.bytes = context->total_size,
			.count = context->alloc_count,
			.lifetime_ms = context->total_lifetime,
			.is_cold = memprof_is_cold(context),
		};
	}
}

bool memprof_view_load(struct view *view, const struct view_request *request,
                       const struct context *context, struct error *err)
{
	struct source *source = memory_zeroed(1, sizeof *source);
	*view = (struct view){.provider = &provider, .source = source};
	if (!memprof_load_sum(&source->file, request->files, request->num_files, &request->binary,
	                      true, context, err))
		return false;
	memprof_contexts(&source->file.profile, &source->contexts);
	source->frame_names = name_frames(&source->file.profile, &view->arena);
	add_functions(view, request->pairing);
	add_allocations(view);
	view->lacks_names = !source->file.profile.names.count;
	view_sum_up(view);
	add_figures(view, &source->contexts);
	return true;
}
