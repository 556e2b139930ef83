// flow.c: the arcs without a counter form a tree, and what enters a block leaves it. So a block
// with one such arc left gives that arc's count, and the tree is solved from its leaves.
#include "model/notes/notes.h"

struct balance {
	int64_t excess;        // What is known to enter, less what is known to leave.
	uint32_t open_arcs;    // Those whose count is not known yet.
	uint32_t open_indexes; // Their indexes, xored. With one left, that is its index.
	uint32_t entries;      // All arcs that lead to it.
};

struct solver {
	struct notes *notes;
	struct balance *balances;
	uint32_t *stack;
};

static void book(struct balance *balances, const struct notes_arc *arc)
{
	balances[arc->from].excess = gcda_subtract(balances[arc->from].excess, arc->count);
	balances[arc->to].excess = gcda_add(balances[arc->to].excess, arc->count);
}

static void toggle_open(struct balance *balances, const struct notes_arc *arc, uint32_t index,
                        uint32_t step)
{
	balances[arc->from].open_arcs += step;
	balances[arc->from].open_indexes ^= index;
	balances[arc->to].open_arcs += step;
	balances[arc->to].open_indexes ^= index;
}

static bool solve_arcs(const struct solver *solver, struct notes_function *function)
{
	struct balance *balances = solver->balances;
	memset(balances, 0, function->num_blocks * sizeof *balances);
	uint32_t open = 0;
	for (uint32_t i = 0; i < function->num_arcs; i++) {
		struct notes_arc *arc = &function->arcs[i];
		balances[arc->to].entries++;
		if (arc->flags & ARC_ON_TREE) {
			toggle_open(balances, arc, i, 1);
			open++;
		} else {
			arc->count = function->counters[arc->counter];
			book(balances, arc);
		}
	}
	// The highest leaf goes first. Clang's tree can fall into parts, whose lowest blocks then
	// take what does not add up, as in its own tool.
	for (uint32_t leaf = function->num_blocks - 1; leaf > EXIT_BLOCK; leaf--) {
		for (uint32_t at = leaf; at >= leaf && balances[at].open_arcs == 1; open--) {
			uint32_t index = balances[at].open_indexes;
			struct notes_arc *arc = &function->arcs[index];
			int64_t excess = balances[at].excess;
			// Clang has no fake arcs, so exit and longjmp unbalance its blocks. Its own
			// tool takes the size of the difference.
			bool negates =
				solver->notes->writer == BY_CLANG ? excess < 0 : arc->to == at;
			arc->count = negates ? gcda_subtract(0, excess) : excess;
			book(balances, arc);
			toggle_open(balances, arc, index, UINT32_MAX);
			at ^= arc->from ^ arc->to;
		}
	}
	return !open;
}

static void count_blocks(struct notes *notes, struct notes_function *function)
{
	struct notes_block *blocks = function->blocks;
	for (uint32_t i = 0; i < function->num_arcs; i++) {
		struct notes_arc *arc = &function->arcs[i];
		blocks[arc->from].count = gcda_add(blocks[arc->from].count, arc->count);
		blocks[arc->to].entered = gcda_add(blocks[arc->to].entered, arc->count);
		if (arc->count < 0 && !(arc->flags & ARC_FAKE)) {
			notes->has_raced = true;
			arc->count = 0;
		}
	}
	blocks[ENTRY_BLOCK].entered = blocks[ENTRY_BLOCK].count;
	if (notes->writer != BY_CLANG)
		blocks[EXIT_BLOCK].count = blocks[EXIT_BLOCK].entered;
	for (uint32_t i = 0; i < function->num_blocks; i++) {
		blocks[i].count = MAX(blocks[i].count, 0);
		blocks[i].entered = MAX(blocks[i].entered, 0);
	}
}

// Gives whether an exception can leave the block for a handler.
static bool classify_arcs(const struct solver *solver, struct notes_function *function,
                          const struct notes_block *block)
{
	uint32_t real_arcs = 0;
	for (uint32_t i = 0; i < block->num_arcs; i++)
		real_arcs += !(block->arcs[i].flags & ARC_FAKE);
	bool is_call = real_arcs < block->num_arcs && block->id != ENTRY_BLOCK, throws = false;
	for (struct notes_arc *arc = block->arcs; arc < block->arcs + block->num_arcs; arc++) {
		if (arc->flags & ARC_FAKE) {
			arc->flags |= is_call ? ARC_CALL : ARC_BRANCH;
			continue;
		}
		arc->flags |= real_arcs > 1 ? ARC_BRANCH : 0;
		if (is_call && !(arc->flags & ARC_FALLS_THROUGH)) {
			arc->flags |= ARC_THROW;
			throws = true;
		} else if (is_call && real_arcs == 1 && solver->balances[arc->to].entries == 1) {
			arc->flags |= ARC_RETURN;
			function->blocks[arc->to].follows_call = true;
		}
	}
	return throws;
}

static void mark_exceptional_blocks(const struct solver *solver, struct notes_function *function)
{
	struct notes_block *blocks = function->blocks;
	for (uint32_t i = 0; i < function->num_blocks; i++)
		blocks[i].is_exceptional = i != ENTRY_BLOCK;
	size_t depth = 0;
	solver->stack[depth++] = ENTRY_BLOCK;
	while (depth) {
		const struct notes_block *block = &blocks[solver->stack[--depth]];
		for (uint32_t i = 0; i < block->num_arcs; i++) {
			const struct notes_arc *arc = &block->arcs[i];
			if (arc->flags & (ARC_FAKE | ARC_THROW) || !blocks[arc->to].is_exceptional)
				continue;
			blocks[arc->to].is_exceptional = false;
			solver->stack[depth++] = arc->to;
		}
	}
}

bool notes_solve(struct notes *notes, struct error *err)
{
	struct solver solver = {notes,
	                        ARENA_ARRAY(&notes->arena, struct balance, notes->most_blocks),
	                        ARENA_ARRAY(&notes->arena, uint32_t, notes->most_blocks)};
	for (size_t f = 0; f < notes->num_functions; f++) {
		struct notes_function *function = &notes->functions[f];
		if (function->is_artificial)
			continue;
		if (!solve_arcs(&solver, function))
			return error_set(err, ERROR_MALFORMED,
			                 "the flow graph of %.*s has too few counters to be solved",
			                 SPAN_ARG(function->name));
		count_blocks(notes, function);
		bool throws = false;
		for (uint32_t i = 0; i < function->num_blocks; i++)
			throws |= classify_arcs(&solver, function, &function->blocks[i]);
		if (throws)
			mark_exceptional_blocks(&solver, function);
	}
	return true;
}
