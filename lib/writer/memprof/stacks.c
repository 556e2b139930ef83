#include "writer/memprof/internal.h"

#include "algo/sort.h"
#include "format/memprof/memprof.h"

#define LOOK_AHEAD ((size_t)8)

struct frame_use {
	uint64_t uses, depth_sum;
	uint32_t rank;     // By uses and then id, ascending.
	uint32_t position; // In the frame array.
};

static void count_uses(const struct memprof_profile *profile, struct frame_use *uses)
{
	for (size_t s = 0; s < profile->stacks.count; s++) {
		struct memprof_stack stack = profile->stacks.items[s];
		for (size_t depth = 0; depth < stack.length; depth++) {
			uses[stack.frames[depth]].uses++;
			uses[stack.frames[depth]].depth_sum += depth;
		}
	}
}

// Each sort is stable, so the last key weighs most.
static void order_frames(struct stack_array *array, const struct memprof_profile *profile,
                         struct frame_use *uses)
{
	size_t count = profile->frames.count;
	CLEANUP(memory_release) struct sort_item *ranked = memory_alloc(count, sizeof *ranked);
	CLEANUP(memory_release) struct sort_item *placed = memory_alloc(count, sizeof *placed);
	for (uint32_t i = 0; i < count; i++)
		ranked[i] = (struct sort_item){memprof_frame_id(&profile->frames.items[i]), i};
	sort_by_key(ranked, count);
	for (size_t i = 0; i < count; i++) {
		placed[i] = (struct sort_item){uses[ranked[i].index].depth_sum, ranked[i].index};
		ranked[i].key = uses[ranked[i].index].uses;
	}
	sort_by_key(ranked, count);
	sort_by_key(placed, count);
	for (size_t i = 0; i < count; i++)
		placed[i].key = ~uses[placed[i].index].uses;
	sort_by_key(placed, count);
	for (uint32_t i = 0; i < count; i++) {
		uses[ranked[i].index].rank = i;
		uses[placed[i].index].position = i;
		if (uses[placed[i].index].uses)
			*vector_push(&array->frames) = placed[i].index;
	}
}

// Stacks go by the ranks of their frames, outermost first. Written as big-endian strings, they can
// be sorted as names are.
static void order_stacks(const struct memprof_profile *profile, const struct frame_use *uses,
                         struct pool *pool, struct sort_item *order)
{
	size_t count = profile->stacks.count, width = 1;
	while (width < 4 && profile->frames.count >> 8 * width)
		width++;
	CLEANUP(arena_free) struct arena arena = {0};
	struct span *words = ARENA_ARRAY(&arena, struct span, count);
	for (uint32_t s = 0; s < count; s++) {
		const struct memprof_stack *stack = &profile->stacks.items[s];
		char *at = arena_alloc(&arena, stack->length * width + 4, 1);
		words[s] = (struct span){at, stack->length * width};
		const uint32_t *frames = stack->frames;
		for (size_t depth = stack->length; depth--; at += width)
			store_u32(at, uses[frames[depth]].rank << 8 * (4 - width),
			          !HOST_IS_BIG_ENDIAN);
		order[s].index = s;
	}
	sort_by_name(pool, order, count, words);
}

static size_t shared_outer_frames(const struct memprof_stack *a, const struct memprof_stack *b)
{
	size_t shared = 0, most = MIN(a->length, b->length);
	while (shared < most &&
	       a->frames[a->length - 1 - shared] == b->frames[b->length - 1 - shared])
		shared++;
	return shared;
}

// holders has the cell of each frame of the stack before, counted from the outermost.
static void append_stack(struct stack_array *array, const struct memprof_stack *stack,
                         size_t shared, const struct frame_use *uses, uint32_t *holders)
{
	vector_reserve(&array->reversed, array->reversed.count + stack->length + 2);
	uint32_t *cells = array->reversed.items, count = (uint32_t)array->reversed.count;
	if (shared) {
		cells[count] = holders[shared - 1] - count; // Negative: a jump.
		count++;
	}
	for (size_t outer = shared; outer < stack->length; outer++) {
		holders[outer] = count;
		cells[count++] = uses[stack->frames[stack->length - 1 - outer]].position;
	}
	cells[count++] = (uint32_t)stack->length;
	array->reversed.count = count;
}

// In sorted order the stacks are scattered in memory, so prefetch the next few below i.
__attribute__((always_inline)) static inline void
prefetch_stacks(const struct memprof_profile *profile, const struct sort_item *order, size_t i)
{
	if (i < 2 * LOOK_AHEAD)
		return;
	prefetch(&profile->stacks.items[order[i - 2 * LOOK_AHEAD].index]);
	const struct memprof_stack *soon = &profile->stacks.items[order[i - LOOK_AHEAD].index];
	prefetch(soon->frames);
	prefetch(soon->frames + soon->length / 2);
	prefetch(soon->frames + soon->length);
}

bool stack_array_build(struct stack_array *array, const struct memprof_profile *profile,
                       struct pool *pool)
{
	size_t count = profile->stacks.count;
	CLEANUP(memory_release)
	struct frame_use *uses = memory_zeroed(profile->frames.count, sizeof *uses);
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(count, sizeof *order);
	CLEANUP(memory_release)
	uint32_t *holders = memory_alloc(MEMPROF_DEPTH_LIMIT, sizeof *holders);
	count_uses(profile, uses);
	order_frames(array, profile, uses);
	order_stacks(profile, uses, pool, order);
	array->positions = memory_alloc(count, sizeof *array->positions);
	const struct memprof_stack none = {0}, *previous = &none;
	for (size_t i = count; i--;) {
		const struct memprof_stack *stack = &profile->stacks.items[order[i].index];
		prefetch_stacks(profile, order, i);
		append_stack(array, stack, shared_outer_frames(stack, previous), uses, holders);
		if (array->reversed.count > INT32_MAX)
			return false;
		array->positions[order[i].index] = (uint32_t)array->reversed.count;
		previous = stack;
	}
	for (size_t s = 0; s < count; s++)
		array->positions[s] = (uint32_t)array->reversed.count - array->positions[s];
	return true;
}

void stack_array_free(struct stack_array *array)
{
	vector_free(&array->frames);
	vector_free(&array->reversed);
	memory_free(array->positions);
}
