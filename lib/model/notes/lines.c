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
	uint32_t uses;        // How often it takes part in the current line.
	uint32_t last_return; // The highest block of that line that leads back to it, or 0.
	uint32_t visit;       // Its index in visited, if it is there.
};

struct line_counter {
	struct notes *notes;
	struct notes_function *function;
	VECTOR(struct touch) touches;
	struct block_state *states;
	int64_t *rests;          // For each arc, the count that no loop has claimed yet.
	struct notes_arc **path; // Of the search.
	uint32_t *visited;       // The blocks that the search has come to.
	uint64_t steps, listed_arcs;
};

static uint64_t key_of(struct notes_place place)
{
	return (uint64_t)place.source << 32 | place.line;
}

// GCC ends a block on the highest line of each run. An empty run repeats the one before.
static void touch_as_gcc(struct line_counter *counter, const struct notes_block *block,
                         bool is_inner)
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
static void touch_as_old_gcc(struct line_counter *counter, const struct notes_block *block,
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
static void touch_as_clang(struct line_counter *counter, const struct notes_block *block)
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

static void list_touches(struct line_counter *counter)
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

static int64_t *rest_of(const struct line_counter *counter, const struct notes_arc *arc)
{
	return &counter->rests[arc - counter->function->arcs];
}

// Takes the rounds of the loop in the path off its arcs, and cuts the path before the first arc
// that is then used up.
static int64_t claim_loop(struct line_counter *counter, size_t *length)
{
	struct notes_arc **path = counter->path;
	size_t weakest = 0;
	for (size_t i = 1; i < *length; i++)
		if (*rest_of(counter, path[i]) < *rest_of(counter, path[weakest]))
			weakest = i;
	int64_t rounds = *rest_of(counter, path[weakest]);
	for (size_t i = 0; i < *length; i++)
		*rest_of(counter, path[i]) -= rounds;
	counter->steps += *length;
	*length = weakest;
	return rounds;
}

// The rounds of the loops through head and later blocks of the line, up to last. After each loop
// the search goes on where a new one would get to, so a switch in a loop is walked once.
static int64_t take_loops(struct line_counter *counter, uint32_t head, uint32_t last)
{
	const struct notes_block *blocks = counter->function->blocks, *block = &blocks[head];
	struct notes_arc *arc = block->arcs;
	size_t depth = 0;
	uint32_t num_visited = 0;
	int64_t rounds = 0;
	while (++counter->steps <= LOOP_SEARCH_LIMIT) {
		if (!block->num_arcs || arc == block->arcs + block->num_arcs) {
			if (!depth)
				break;
			block = &blocks[counter->path[--depth]->from];
			arc = counter->path[depth] + 1;
			continue;
		}
		struct block_state *to = &counter->states[arc->to];
		if (arc->to < head || arc->to > last || !to->uses || *rest_of(counter, arc) <= 0 ||
		    (to->visit < num_visited && counter->visited[to->visit] == arc->to)) {
			arc++;
			continue;
		}
		counter->path[depth++] = arc;
		if (arc->to != head) {
			to->visit = num_visited;
			counter->visited[num_visited++] = arc->to;
			block = &blocks[arc->to];
			arc = block->arcs;
			continue;
		}
		rounds = gcda_add(rounds, claim_loop(counter, &depth));
		arc = counter->path[depth];
		block = &blocks[arc->from];
		if (arc->to != head)
			num_visited = counter->states[arc->to].visit;
	}
	return rounds;
}

// No block after this one leads back to the head, so loops in a row are searched one by one.
static uint32_t last_block_of_loops(struct line_counter *counter, const struct touch *head,
                                    const struct touch *end)
{
	uint32_t last = head->block;
	for (const struct touch *touch = head;
	     touch < end && touch->block <= last && ++counter->steps <= LOOP_SEARCH_LIMIT; touch++)
		last = MAX(last, counter->states[touch->block].last_return);
	return last;
}

// What the block passes on to blocks of the current line.
static int64_t follow_inner_arcs(struct line_counter *counter, const struct notes_block *block)
{
	int64_t passed = 0;
	for (uint32_t i = 0; i < block->num_arcs; i++) {
		const struct notes_arc *arc = &block->arcs[i];
		struct block_state *to = &counter->states[arc->to];
		*rest_of(counter, arc) = arc->count;
		passed = gcda_add(passed, (int64_t)((uint64_t)arc->count * to->uses));
		if (to->uses && arc->to <= arc->from && arc->count > 0)
			to->last_return = arc->from;
	}
	return passed;
}

// The touches are by block, and the states have their uses.
static uint64_t count_flow(struct line_counter *counter, const struct touch *begin,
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
		if (state->last_return) {
			uint32_t last = last_block_of_loops(counter, touch, end);
			count = gcda_add(count, take_loops(counter, touch->block, last));
		}
		*state = (struct block_state){0};
	}
	return (uint64_t)MAX(count, 0);
}

static void count_line(struct line_counter *counter, const struct touch *begin,
                       const struct touch *end, struct line_entry *line)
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

static void count_function(struct line_counter *counter)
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
	struct line_counter counter = {
		notes, .states = ARENA_ZEROED(arena, struct block_state, notes->most_blocks),
		.rests = ARENA_ARRAY(arena, int64_t, notes->most_arcs),
		.path = ARENA_ARRAY(arena, struct notes_arc *, notes->most_blocks),
		.visited = ARENA_ARRAY(arena, uint32_t, notes->most_blocks)};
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
