#include "report/diff_pairs.h"

#include <stdlib.h>

#define PIECE_FUNCTIONS 1024
#define PREFETCH_AHEAD 16

// A function that may still lack a partner.
struct single {
	uint64_t keys[2]; // By name, and by the remapping.
	uint32_t index;
};

struct side {
	const struct view *view;
	VECTOR(struct single) singles;
	const struct symbol_remapping *remapping;
};

struct matching {
	struct diff_pairs *pairs;
	struct side base, test;
	bool by_number;
};

static uint64_t key_of(const struct matching *matching, const struct view *view, size_t index)
{
	const struct view_function *function = &view->functions[index];
	return matching->by_number ? view->provider->number_key(function) : function->key;
}

// Two profiles of one program mostly list their functions in the same order.
static void pair_in_step(struct matching *matching)
{
	const struct view *base = matching->base.view, *test = matching->test.view;
	for (uint32_t i = 0; i < MIN(base->num_functions, test->num_functions); i++) {
		if (key_of(matching, base, i) == key_of(matching, test, i) &&
		    diff_same_shape(&base->functions[i], &test->functions[i])) {
			matching->pairs->partners[i] = i;
			matching->pairs->base_states[i] = PAIRED_BY_NAME;
		}
	}
}

static bool is_single(const struct matching *matching, const struct side *side, uint32_t index)
{
	return side == &matching->base ? matching->pairs->base_states[index] == PAIRED_NOT
	                               : matching->pairs->partners[index] == DIFF_UNPAIRED;
}

static void list_singles(const struct matching *matching, struct side *side)
{
	for (uint32_t i = 0; i < side->view->num_functions; i++)
		if (is_single(matching, side, i))
			*vector_push(&side->singles) =
				(struct single){{key_of(matching, side->view, i)}, i};
}

static void drop_paired(const struct matching *matching, struct side *side)
{
	size_t kept = 0;
	for (size_t i = 0; i < side->singles.count; i++)
		if (is_single(matching, side, side->singles.items[i].index))
			side->singles.items[kept++] = side->singles.items[i];
	side->singles.count = kept;
}

static uint64_t *keys_for_round(const struct side *side, enum pairing pairing, bool with_shape)
{
	uint64_t *keys = memory_zeroed(side->singles.count + PREFETCH_AHEAD, sizeof *keys);
	for (size_t i = 0; i < side->singles.count; i++) {
		const struct single *single = &side->singles.items[i];
		const struct view_function *function = &side->view->functions[single->index];
		keys[i] = single->keys[pairing == PAIRED_BY_REMAPPING];
		if (with_shape)
			keys[i] = table_key_of_pair(keys[i] + function->layout, function->hash);
	}
	return keys;
}

// Functions of equal keys pair off in their order.
static void pair_round(struct matching *matching, enum pairing pairing, bool with_shape)
{
	struct side *base = &matching->base, *test = &matching->test;
	size_t count = base->singles.count;
	CLEANUP(memory_release) uint64_t *base_keys = keys_for_round(base, pairing, with_shape);
	CLEANUP(memory_release) uint64_t *test_keys = keys_for_round(test, pairing, with_shape);
	// Each key has a queue, which goes by the position of its first member.
	struct queue {
		uint32_t head, tail, next;
	};
	CLEANUP(memory_release) struct queue *queues = memory_alloc(count, sizeof *queues);
	CLEANUP(table_free) struct table table = {0};
	table_reserve(&table, count);
	for (uint32_t i = 0; i < count; i++) {
		table_prefetch(&table, base_keys[i + PREFETCH_AHEAD]);
		queues[i] = (struct queue){i, i, DIFF_UNPAIRED};
		struct queue *queue = &queues[table_intern(&table, base_keys[i], i)];
		if (queue != &queues[i])
			queues[queue->tail].next = i;
		queue->tail = i;
	}
	for (size_t i = 0; i < test->singles.count; i++) {
		table_prefetch(&table, test_keys[i + PREFETCH_AHEAD]);
		uint32_t first = table_get(&table, test_keys[i]);
		if (first == TABLE_ABSENT || queues[first].head == DIFF_UNPAIRED)
			continue;
		uint32_t partner = base->singles.items[queues[first].head].index;
		queues[first].head = queues[queues[first].head].next;
		matching->pairs->partners[test->singles.items[i].index] = partner;
		matching->pairs->base_states[partner] = (uint8_t)pairing;
	}
	drop_paired(matching, base);
	drop_paired(matching, test);
}

static void remap_piece(void *shared, size_t begin, size_t end)
{
	const struct side *side = shared;
	for (struct single *at = side->singles.items + begin; begin < end; begin++, at++)
		at->keys[1] = symbol_remapping_key(side->remapping,
		                                   side->view->functions[at->index].symbol);
}

void diff_pair(struct diff_pairs *pairs, const struct view *base, const struct view *test,
               const struct symbol_remapping *remapping, struct pool *pool)
{
	pairs->partners = memory_alloc(test->num_functions, sizeof *pairs->partners);
	memset(pairs->partners, 0xff, test->num_functions * sizeof *pairs->partners);
	pairs->base_states = memory_zeroed(base->num_functions, sizeof *pairs->base_states);
	struct matching matching = {pairs,
	                            {base, .remapping = remapping},
	                            {test, .remapping = remapping},
	                            base->lacks_names || test->lacks_names};
	pair_in_step(&matching);
	list_singles(&matching, &matching.base);
	list_singles(&matching, &matching.test);
	pair_round(&matching, PAIRED_BY_NAME, true);
	if (remapping) {
		pool_for_ranges(pool, matching.base.singles.count, PIECE_FUNCTIONS, remap_piece,
		                &matching.base);
		pool_for_ranges(pool, matching.test.singles.count, PIECE_FUNCTIONS, remap_piece,
		                &matching.test);
		pair_round(&matching, PAIRED_BY_REMAPPING, true);
	}
	pair_round(&matching, PAIRED_BY_NAME, false);
	if (remapping)
		pair_round(&matching, PAIRED_BY_REMAPPING, false);
	vector_free(&matching.base.singles);
	vector_free(&matching.test.singles);
}

void diff_pairs_free(struct diff_pairs *pairs)
{
	free(pairs->partners);
	free(pairs->base_states);
}
