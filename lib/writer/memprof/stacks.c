#include "writer/memprof/internal.h"

#include "algo/sort.h"
#include "format/memprof/memprof.h"
#include "os/os.h"

#define LOOK_AHEAD ((size_t)8)
#define FRAMES_PER_TASK 1024

struct frame_use {
	uint64_t uses, depth_sum;
	uint32_t rank;     // By uses and then id, ascending.
	uint32_t position; // In the frame array.
};

struct counting {
	const struct memprof_profile *profile;
	struct frame_use *uses;
	os_mutex lock;
};

static void count_uses(void *shared, size_t begin, size_t end)
{
	struct counting *counting = shared;
	const struct memprof_profile *profile = counting->profile;
	CLEANUP(memory_release)
	struct frame_use *uses = memory_zeroed(profile->frames.count, sizeof *uses);
	for (size_t s = begin; s < end; s++) {
		struct memprof_stack stack = profile->stacks.items[s];
		for (size_t depth = 0; depth < stack.length; depth++) {
			uses[stack.frames[depth]].uses++;
			uses[stack.frames[depth]].depth_sum += depth;
		}
	}
	os_mutex_lock(&counting->lock);
	for (size_t i = 0; i < profile->frames.count; i++) {
		counting->uses[i].uses += uses[i].uses;
		counting->uses[i].depth_sum += uses[i].depth_sum;
	}
	os_mutex_unlock(&counting->lock);
}

struct identifying {
	const struct memprof_frame *frames;
	struct sort_item *items;
};

static void identify_frames(void *shared, size_t begin, size_t end)
{
	const struct identifying *identifying = shared;
	for (size_t i = begin; i < end; i++)
		identifying->items[i] =
			(struct sort_item){memprof_frame_id(&identifying->frames[i]), (uint32_t)i};
}

// Each sort is stable, so the last key weighs most.
static void order_frames(struct stack_array *array, const struct memprof_profile *profile,
                         struct frame_use *uses, struct pool *pool)
{
	size_t count = profile->frames.count;
	CLEANUP(memory_release) struct sort_item *ranked = memory_alloc(count, sizeof *ranked);
	CLEANUP(memory_release) struct sort_item *placed = memory_alloc(count, sizeof *placed);
	pool_for_ranges(pool, count, FRAMES_PER_TASK, identify_frames,
	                &(struct identifying){profile->frames.items, ranked});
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

// A stack's spelling is its frames' ranks, outermost first, as big-endian numbers of one width. So
// stacks can be sorted as names are.
struct builder {
	const struct memprof_profile *profile;
	const struct frame_use *uses;
	size_t width;
	struct span *spellings;
	struct sort_item
		*order; // In the end, a key is how many outer frames the next stack shares.
	struct stack_array *array;
};

static void spell_stacks(void *shared, size_t begin, size_t end)
{
	const struct builder *b = shared;
	size_t width = b->width;
	for (size_t s = begin; s < end; s++) {
		struct memprof_stack stack = b->profile->stacks.items[s];
		char *at = (char *)b->spellings[s].data;
		for (size_t depth = stack.length; depth--; at += width)
			store_u32(at, b->uses[stack.frames[depth]].rank << 8 * (4 - width),
			          !HOST_IS_BIG_ENDIAN);
		b->order[s].index = (uint32_t)s;
	}
}

static void count_shared_frames(void *shared, size_t begin, size_t end)
{
	const struct builder *b = shared;
	size_t count = b->profile->stacks.count;
	for (size_t i = begin; i < end; i++) {
		if (i + 2 * LOOK_AHEAD < end) {
			prefetch(&b->spellings[b->order[i + 2 * LOOK_AHEAD].index]);
			prefetch(b->spellings[b->order[i + LOOK_AHEAD].index].data);
		}
		struct span own = b->spellings[b->order[i].index];
		struct span next =
			i + 1 < count ? b->spellings[b->order[i + 1].index] : span_of("");
		size_t same = 0;
		while (same < MIN(own.size, next.size) && own.data[same] == next.data[same])
			same++;
		b->order[i].key = same / b->width;
	}
}

// A stack's cells are its length, its own frames, and if it shares any, a jump to where a later
// stack has those. This places the stacks, and gives the number of cells.
static uint64_t place_stacks(const struct builder *b)
{
	uint64_t cells = 0;
	for (size_t i = 0; i < b->profile->stacks.count; i++) {
		struct sort_item item = b->order[i];
		b->array->positions[item.index] = (uint32_t)cells;
		cells +=
			1 + b->profile->stacks.items[item.index].length - item.key + (item.key > 0);
	}
	return cells;
}

static void put_own_frames(void *shared, size_t begin, size_t end)
{
	const struct builder *b = shared;
	const struct memprof_stack *stacks = b->profile->stacks.items;
	for (size_t i = begin; i < end; i++) {
		if (i + 2 * LOOK_AHEAD < end) {
			prefetch(&stacks[b->order[i + 2 * LOOK_AHEAD].index]);
			prefetch(stacks[b->order[i + LOOK_AHEAD].index].frames);
		}
		struct memprof_stack stack = stacks[b->order[i].index];
		uint32_t *cells = b->array->cells + b->array->positions[b->order[i].index];
		*cells++ = (uint32_t)stack.length;
		for (size_t depth = 0; depth < stack.length - b->order[i].key; depth++)
			cells[depth] = b->uses[stack.frames[depth]].position;
	}
}

static void put_jumps(const struct builder *b)
{
	// For each depth from the outermost, the cell of that frame of the next stack.
	CLEANUP(memory_release)
	uint32_t *holders = memory_alloc(MEMPROF_DEPTH_LIMIT, sizeof *holders);
	uint32_t end = (uint32_t)b->array->num_cells;
	for (size_t i = b->profile->stacks.count; i--;) {
		uint32_t start = b->array->positions[b->order[i].index];
		size_t outer = (size_t)b->order[i].key;
		if (outer) {
			end--;
			b->array->cells[end] = end - holders[outer - 1]; // Negative.
		}
		while (--end > start)
			holders[outer++] = end;
	}
}

bool stack_array_build(struct stack_array *array, const struct memprof_profile *profile,
                       struct pool *pool)
{
	size_t count = profile->stacks.count;
	CLEANUP(arena_free) struct arena arena = {0};
	struct frame_use *uses = ARENA_ZEROED(&arena, struct frame_use, profile->frames.count);
	// Each task has counts of its own for all frames, so it takes at least as many stacks.
	size_t grain = MAX(STACKS_PER_TASK, profile->frames.count);
	pool_for_ranges(pool, count, grain, count_uses,
	                &(struct counting){profile, uses, OS_MUTEX_INIT});
	order_frames(array, profile, uses, pool);
	struct builder b = {profile,
	                    uses,
	                    1,
	                    ARENA_ARRAY(&arena, struct span, count),
	                    ARENA_ARRAY(&arena, struct sort_item, count),
	                    array};
	while (b.width < 4 && profile->frames.count >> 8 * b.width)
		b.width++;
	for (size_t s = 0; s < count; s++) {
		size_t size = profile->stacks.items[s].length * b.width;
		b.spellings[s] = (struct span){arena_alloc(&arena, size + 4, 1), size};
	}
	pool_for_ranges(pool, count, STACKS_PER_TASK, spell_stacks, &b);
	sort_by_name(pool, b.order, count, b.spellings);
	pool_for_ranges(pool, count, STACKS_PER_TASK, count_shared_frames, &b);
	array->positions = memory_alloc(count, sizeof *array->positions);
	uint64_t num_cells = place_stacks(&b);
	if (num_cells > INT32_MAX)
		return false;
	array->num_cells = (size_t)num_cells;
	array->cells = memory_alloc(array->num_cells, sizeof *array->cells);
	pool_for_ranges(pool, count, STACKS_PER_TASK, put_own_frames, &b);
	put_jumps(&b);
	return true;
}

void stack_array_free(struct stack_array *array)
{
	vector_free(&array->frames);
	memory_free(array->cells);
	memory_free(array->positions);
}
