#include "report/diff/internal.h"

#define PIECE_FUNCTIONS 1024
#define BLOCK_FUNCTIONS ((size_t)32) // Looked up together, so that their cache misses overlap.

// A function that has no partner yet.
struct candidate {
	uint64_t keys[2]; // By name, and by the remapping.
	uint32_t index;
};

struct side {
	const struct view *view;
	VECTOR(struct candidate) candidates;
	const struct symbol_remapping *remapping;
};

struct matching {
	struct diff_pairs *pairs;
	struct side base, test;
	bool by_number;
	struct table base_by_key;
};

static uint64_t key_of(const struct matching *matching, const struct view *view, size_t index)
{
	const struct view_function *function = &view->functions[index];
	return matching->by_number ? view->provider->number_key(function) : function->key;
}

static uint64_t with_shape(uint64_t key, const struct view_function *function)
{
	return table_key_of_pair(key + function->layout, function->hash);
}

static uint64_t whole_key_of(const struct matching *matching, const struct view *view, size_t index)
{
	return with_shape(key_of(matching, view, index), &view->functions[index]);
}

// Gives the keys of a block of functions, and starts to fetch their slots.
static size_t prepare_block(const struct matching *matching, const struct view *view, size_t begin,
                            size_t end, uint64_t keys[BLOCK_FUNCTIONS])
{
	size_t count = MIN(BLOCK_FUNCTIONS, end - begin);
	for (size_t i = 0; i < count; i++) {
		keys[i] = whole_key_of(matching, view, begin + i);
		table_prefetch(&matching->base_by_key, keys[i]);
	}
	return count;
}

static void look_up_piece(void *shared, size_t begin, size_t end)
{
	const struct matching *matching = shared;
	uint64_t keys[BLOCK_FUNCTIONS];
	for (; begin < end; begin += BLOCK_FUNCTIONS) {
		size_t count = prepare_block(matching, matching->test.view, begin, end, keys);
		for (size_t i = 0; i < count; i++)
			matching->pairs->partners[begin + i] =
				table_get(&matching->base_by_key, keys[i]);
	}
}

// Pairs functions of equal name and shape on all threads. It leaves keys that repeat to pair_round.
static void pair_unchanged(struct matching *matching, struct pool *pool)
{
	const struct view *base = matching->base.view, *test = matching->test.view;
	table_reserve(&matching->base_by_key, base->num_functions);
	uint64_t keys[BLOCK_FUNCTIONS];
	for (size_t begin = 0; begin < base->num_functions; begin += BLOCK_FUNCTIONS) {
		size_t count = prepare_block(matching, base, begin, base->num_functions, keys);
		for (size_t i = 0; i < count; i++)
			table_intern(&matching->base_by_key, keys[i], (uint32_t)(begin + i));
	}
	pool_for_ranges(pool, test->num_functions, PIECE_FUNCTIONS, look_up_piece, matching);
	table_free(&matching->base_by_key);
	struct diff_pairs *pairs = matching->pairs;
	for (size_t i = 0; i < test->num_functions; i++) {
		uint32_t partner = pairs->partners[i];
		if (partner != DIFF_UNPAIRED && pairs->base_states[partner] == PAIRED_NOT)
			pairs->base_states[partner] = PAIRED_BY_NAME;
		else
			pairs->partners[i] = DIFF_UNPAIRED;
	}
}

static bool is_unpaired(const struct matching *matching, const struct side *side, uint32_t index)
{
	return side == &matching->base ? matching->pairs->base_states[index] == PAIRED_NOT
	                               : matching->pairs->partners[index] == DIFF_UNPAIRED;
}

static void list_candidates(const struct matching *matching, struct side *side)
{
	for (uint32_t i = 0; i < side->view->num_functions; i++)
		if (is_unpaired(matching, side, i))
			*vector_push(&side->candidates) =
				(struct candidate){{key_of(matching, side->view, i)}, i};
}

static void drop_paired(const struct matching *matching, struct side *side)
{
	size_t kept = 0;
	for (size_t i = 0; i < side->candidates.count; i++)
		if (is_unpaired(matching, side, side->candidates.items[i].index))
			side->candidates.items[kept++] = side->candidates.items[i];
	side->candidates.count = kept;
}

static uint64_t key_in_round(const struct side *side, size_t at, enum pairing pairing,
                             bool needs_shape)
{
	const struct candidate *candidate = &side->candidates.items[at];
	uint64_t key = candidate->keys[pairing == PAIRED_BY_REMAPPING];
	return needs_shape ? with_shape(key, &side->view->functions[candidate->index]) : key;
}

// Functions of equal keys pair off in their order.
static void pair_round(struct matching *matching, enum pairing pairing, bool needs_shape)
{
	struct side *base = &matching->base, *test = &matching->test;
	size_t count = base->candidates.count;
	// Each key has a queue, which goes by the position of its first member.
	struct queue {
		uint32_t head, tail, next;
	};
	CLEANUP(memory_release) struct queue *queues = memory_alloc(count, sizeof *queues);
	CLEANUP(table_free) struct table table = {0};
	table_reserve(&table, count);
	for (uint32_t i = 0; i < count; i++) {
		queues[i] = (struct queue){i, i, DIFF_UNPAIRED};
		struct queue *queue = &queues[table_intern(
			&table, key_in_round(base, i, pairing, needs_shape), i)];
		if (queue != &queues[i])
			queues[queue->tail].next = i;
		queue->tail = i;
	}
	for (size_t i = 0; i < test->candidates.count; i++) {
		uint32_t first = table_get(&table, key_in_round(test, i, pairing, needs_shape));
		if (first == TABLE_ABSENT || queues[first].head == DIFF_UNPAIRED)
			continue;
		uint32_t partner = base->candidates.items[queues[first].head].index;
		queues[first].head = queues[queues[first].head].next;
		matching->pairs->partners[test->candidates.items[i].index] = partner;
		matching->pairs->base_states[partner] = (uint8_t)pairing;
	}
	drop_paired(matching, base);
	drop_paired(matching, test);
}

static void remap_piece(void *shared, size_t begin, size_t end)
{
	const struct side *side = shared;
	for (struct candidate *at = side->candidates.items + begin; begin < end; begin++, at++)
		at->keys[1] = symbol_remapping_key(side->remapping,
		                                   side->view->functions[at->index].symbol);
}

void diff_pair(struct diff_pairs *pairs, const struct view *base, const struct view *test,
               const struct symbol_remapping *remapping, struct pool *pool)
{
	pairs->partners = memory_alloc(test->num_functions, sizeof *pairs->partners);
	pairs->base_states = memory_zeroed(base->num_functions, sizeof *pairs->base_states);
	struct matching matching = {pairs,
	                            {base, .remapping = remapping},
	                            {test, .remapping = remapping},
	                            base->provider->number_key &&
	                                    (base->lacks_names || test->lacks_names)};
	pair_unchanged(&matching, pool);
	list_candidates(&matching, &matching.base);
	list_candidates(&matching, &matching.test);
	pair_round(&matching, PAIRED_BY_NAME, true);
	if (remapping) {
		pool_for_ranges(pool, matching.base.candidates.count, PIECE_FUNCTIONS, remap_piece,
		                &matching.base);
		pool_for_ranges(pool, matching.test.candidates.count, PIECE_FUNCTIONS, remap_piece,
		                &matching.test);
		pair_round(&matching, PAIRED_BY_REMAPPING, true);
	}
	pair_round(&matching, PAIRED_BY_NAME, false);
	if (remapping)
		pair_round(&matching, PAIRED_BY_REMAPPING, false);
	vector_free(&matching.base.candidates);
	vector_free(&matching.test.candidates);
}

void diff_pairs_free(struct diff_pairs *pairs)
{
	memory_free(pairs->partners);
	memory_free(pairs->base_states);
}
