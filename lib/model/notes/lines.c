#include "model/notes/lines.h"

#include "algo/sort.h"

// A block's mention of a line.
struct touch {
	uint64_t place; // The source, and then the line.
	uint32_t block;
	bool is_named;   // The notes name the line, so it has code.
	bool is_counted; // The block takes part in the line's flow.
	bool ends_here;
};

struct block_state {
	uint32_t uses;      // How often it takes part in the current line.
	bool may_head_loop; // An arc on that line leads back to it.
	uint64_t visit;     // The last search that came by.
};

struct counter {
	struct notes *notes;
	struct notes_function *function;
	VECTOR(struct touch) touches;
	struct block_state *states;
	int64_t *rests;          // For each arc, the count that no loop has claimed yet.
	struct notes_arc **path; // Of the search.
	uint64_t searches, steps, listed_arcs;
};

static uint64_t key_of(struct notes_place place)
{
	return (uint64_t)place.source << 32 | place.line;
}

// GCC ends a block on the highest line of each run. An empty run repeats the one before.
static void touch_as_gcc(struct counter *counter, const struct notes_block *block, bool is_inner)
{
	size_t highest = SIZE_MAX;
	for (uint32_t i = 0; i < block->num_places;) {
		size_t first = counter->touches.count;
		for (i++; i < block->num_places && block->places[i].line; i++) {
			uint64_t place = key_of(block->places[i]);
			if (counter->touches.count == first ||
			    place >= counter->touches.items[highest].place)
				highest = counter->touches.count;
			*vector_push(&counter->touches) = (struct touch){place, block->id, true};
		}
		if (!is_inner || highest == SIZE_MAX)
			continue;
		struct touch *end = &counter->touches.items[highest];
		if (highest < first) {
			struct touch again = {end->place, block->id};
			end = vector_push(&counter->touches);
			*end = again;
		}
		end->is_counted = end->ends_here = true;
	}
}

// Up to GCC 7, it ends on the line that was named last, even if an earlier block named it.
static void touch_as_old_gcc(struct counter *counter, const struct notes_block *block,
                             bool is_inner)
{
	for (uint32_t i = 0; i < block->num_places; i++)
		if (block->places[i].line)
			*vector_push(&counter->touches) =
				(struct touch){key_of(block->places[i]), block->id, true};
	if (!is_inner || !counter->touches.count)
		return;
	uint64_t last = counter->touches.items[counter->touches.count - 1].place;
	*vector_push(&counter->touches) = (struct touch){last, block->id, false, true, true};
}

// Clang counts a block on each of its lines.
static void touch_as_clang(struct counter *counter, const struct notes_block *block)
{
	uint32_t last = 0;
	for (uint32_t i = block->num_places; i-- && !last;)
		last = block->places[i].line;
	for (uint32_t i = 0; i < block->num_places; i++)
		if (block->places[i].line)
			*vector_push(&counter->touches) =
				(struct touch){key_of(block->places[i]), block->id, true, true,
			                       block->places[i].line == last};
}

static int order_touches(const void *a, const void *b)
{
	return compare_u64(((const struct touch *)a)->place, ((const struct touch *)b)->place);
}

static void list_touches(struct counter *counter)
{
	const struct notes_function *function = counter->function;
	counter->touches.count = 0;
	for (uint32_t i = 0; i < function->num_blocks; i++) {
		const struct notes_block *block = &function->blocks[i];
		// gcov also leaves out the last block, which was once the exit.
		bool is_inner = i > EXIT_BLOCK && i + 1 < function->num_blocks;
		if (counter->notes->writer == BY_GCC)
			touch_as_gcc(counter, block, is_inner);
		else if (counter->notes->writer == BY_OLD_GCC)
			touch_as_old_gcc(counter, block, is_inner);
		else
			touch_as_clang(counter, block);
	}
	STABLE_SORT(counter->touches.items, counter->touches.count, order_touches);
}

static int64_t *rest_of(const struct counter *counter, const struct notes_arc *arc)
{
	return &counter->rests[arc - counter->function->arcs];
}

// Finds the first loop through head and later blocks of the line, and gives its length in the path.
static size_t find_loop(struct counter *counter, uint32_t head)
{
	const struct notes_block *blocks = counter->function->blocks, *block = &blocks[head];
	struct notes_arc *arc = block->arcs;
	size_t depth = 0;
	counter->searches++;
	while (++counter->steps <= LOOP_SEARCH_LIMIT) {
		if (!block->num_arcs || arc == block->arcs + block->num_arcs) {
			if (!depth)
				break;
			block = &blocks[counter->path[--depth]->from];
			arc = counter->path[depth] + 1;
			continue;
		}
		struct block_state *to = &counter->states[arc->to];
		if (arc->to < head || !to->uses || to->visit == counter->searches ||
		    *rest_of(counter, arc) <= 0) {
			arc++;
			continue;
		}
		counter->path[depth++] = arc;
		if (arc->to == head)
			return depth;
		to->visit = counter->searches;
		block = &blocks[arc->to];
		arc = block->arcs;
	}
	return 0;
}

static int64_t take_loops(struct counter *counter, uint32_t head)
{
	int64_t rounds = 0;
	for (size_t length; (length = find_loop(counter, head));) {
		int64_t least = INT64_MAX;
		for (size_t i = 0; i < length; i++)
			least = MIN(least, *rest_of(counter, counter->path[i]));
		for (size_t i = 0; i < length; i++)
			*rest_of(counter, counter->path[i]) -= least;
		rounds = gcda_add(rounds, least);
	}
	return rounds;
}

// What the block passes on to blocks of the current line.
static int64_t follow_inner_arcs(struct counter *counter, const struct notes_block *block)
{
	int64_t passed = 0;
	for (uint32_t i = 0; i < block->num_arcs; i++) {
		const struct notes_arc *arc = &block->arcs[i];
		struct block_state *to = &counter->states[arc->to];
		*rest_of(counter, arc) = arc->count;
		passed = gcda_add(passed, (int64_t)((uint64_t)arc->count * to->uses));
		to->may_head_loop |= to->uses && arc->to <= arc->from && arc->count > 0;
	}
	return passed;
}

// The touches are by block, and the states have their uses.
static uint64_t count_flow(struct counter *counter, const struct touch *begin,
                           const struct touch *end)
{
	int64_t count = 0;
	const struct notes_block *previous = NULL;
	for (const struct touch *touch = begin; touch < end; touch++) {
		const struct notes_block *block = &counter->function->blocks[touch->block];
		if (!touch->is_counted)
			continue;
		count = gcda_add(count, block->entered);
		if (block != previous)
			count = gcda_subtract(count, follow_inner_arcs(counter, block));
		previous = block;
	}
	for (const struct touch *touch = begin; touch < end; touch++) {
		struct block_state *state = &counter->states[touch->block];
		if (state->may_head_loop)
			count = gcda_add(count, take_loops(counter, touch->block));
		*state = (struct block_state){0};
	}
	return (uint64_t)MAX(count, 0);
}

static void count_line(struct counter *counter, const struct touch *begin, const struct touch *end,
                       struct line_entry *line)
{
	for (const struct touch *touch = begin; touch < end; touch++) {
		const struct notes_block *block = &counter->function->blocks[touch->block];
		if (touch->is_named) {
			line->block_sum = saturating_sum(line->block_sum, (uint64_t)block->count);
			line->is_unexceptional |= !block->is_exceptional;
			line->has_unrun_block |= !block->is_exceptional && !block->count;
		}
		counter->steps += touch->is_counted ? block->num_arcs : 0;
		counter->listed_arcs += touch->ends_here ? block->num_arcs : 0;
		if (touch->ends_here)
			line->blocks[line->num_blocks++] = block;
		line->has_flow |= touch->is_counted;
		counter->states[touch->block].uses += touch->is_counted;
	}
	line->count = line->has_flow ? count_flow(counter, begin, end) : line->block_sum;
}

static void count_function(struct counter *counter)
{
	struct notes_function *function = counter->function;
	list_touches(counter);
	const struct touch *touches = counter->touches.items;
	size_t count = counter->touches.count, num_lines = 0, num_ends = 0;
	for (size_t i = 0; i < count; i++) {
		num_lines += !i || touches[i].place != touches[i - 1].place;
		num_ends += touches[i].ends_here;
	}
	struct arena *arena = &counter->notes->arena;
	const struct notes_block **ends = ARENA_ARRAY(arena, const struct notes_block *, num_ends);
	function->lines = ARENA_ARRAY(arena, struct line_entry, num_lines);
	for (size_t begin = 0, end = 0; begin < count && counter->steps <= LOOP_SEARCH_LIMIT;
	     begin = end) {
		uint64_t place = touches[begin].place;
		while (end < count && touches[end].place == place)
			end++;
		struct line_entry *line = &function->lines[function->num_lines++];
		*line = (struct line_entry){(uint32_t)(place >> 32), (uint32_t)place,
		                            .blocks = ends};
		count_line(counter, touches + begin, touches + end, line);
		ends += line->num_blocks;
	}
}

bool notes_count_lines(struct notes *notes, struct error *err)
{
	struct arena *arena = &notes->arena;
	struct counter counter = {
		notes, .states = ARENA_ZEROED(arena, struct block_state, notes->most_blocks),
		.rests = ARENA_ARRAY(arena, int64_t, notes->most_arcs),
		.path = ARENA_ARRAY(arena, struct notes_arc *, notes->most_blocks)};
	uint64_t arcs = 0;
	for (size_t f = 0; f < notes->num_functions; f++) {
		counter.function = &notes->functions[f];
		arcs += counter.function->num_arcs;
		if (!counter.function->is_artificial)
			count_function(&counter);
	}
	vector_free(&counter.touches);
	if (counter.listed_arcs > arcs + REPEATED_ARCS_LIMIT)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"its blocks end on so many lines that the repeats of their arcs pass "
			"the limit of %d",
			REPEATED_ARCS_LIMIT);
	return counter.steps <= LOOP_SEARCH_LIMIT ||
	       error_set(err, ERROR_UNSUPPORTED,
	                 "the search for loops on single lines is past the limit of %d steps",
	                 LOOP_SEARCH_LIMIT);
}
