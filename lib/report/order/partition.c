#include "report/order/order.h"

#include "algo/random.h"
#include "algo/sort.h"
#include "base/arena.h"
#include <math.h>

#define DEPTH_LIMIT 18
#define ROUNDS 40
// The search stops after so many rounds in a row that add under a thousandth to its gain.
#define IDLE_ROUNDS 8
#define SKIP_ONE_IN 10 // Skipped moves break cycles, and let the halves differ in size.
#define PARALLEL_FROM 256
#define UNIT 65536 // Gains are fixed-point, so that no host rounds their sums differently.
#define DROPPED UINT32_MAX

// A set of items on its way to being split, with only the groups that tell its items apart.
struct split {
	struct memberships of;
	uint32_t *items;   // Their numbers in the whole problem, ascending.
	uint32_t *order;   // Where they go in the result.
	uint32_t place;    // In the tree: the root is 1, and the halves of n are 2n and 2n + 1.
	uint8_t *sides;    // For each item, 0 or 1.
	uint32_t *members; // For each group and side.
	const int64_t *savings; // By how much a side with n members of a group lowers the cost.
	struct pool *pool;
};

struct round {
	int32_t *gains; // For each group and side, of a member that leaves the side.
	struct sort_item *ranks[2];
	struct random random;
};

static void count_members(struct split *split)
{
	const struct memberships *of = &split->of;
	for (uint32_t item = 0; item < of->num_items; item++) {
		uint8_t side = split->sides[item] = item >= of->num_items - of->num_items / 2;
		for (size_t i = of->starts[item]; i < of->starts[item + 1]; i++)
			split->members[2 * (size_t)of->groups[i] + side]++;
	}
}

static void move_item(struct split *split, uint32_t item)
{
	const struct memberships *of = &split->of;
	uint8_t from = split->sides[item], to = split->sides[item] = !from;
	for (size_t i = of->starts[item]; i < of->starts[item + 1]; i++) {
		split->members[2 * (size_t)of->groups[i] + from]--;
		split->members[2 * (size_t)of->groups[i] + to]++;
	}
}

// A key that sorts the highest gain first.
static uint64_t key_of_gain(int64_t gain)
{
	return (uint64_t)(INT64_MAX / 2 - gain);
}

static int64_t gain_of_key(uint64_t key)
{
	return INT64_MAX / 2 - (int64_t)key;
}

// Ranks the items of each side by what moving one alone would gain. Gives the smaller side's size.
static size_t rank_items(const struct split *split, struct round *round)
{
	const struct memberships *of = &split->of;
	for (size_t i = 0; i < 2 * (size_t)of->num_groups; i++) {
		uint32_t here = split->members[i], there = split->members[i ^ 1];
		const int64_t *savings = split->savings;
		round->gains[i] = here ? (int32_t)(savings[there + 1] - savings[there] -
		                                   savings[here] + savings[here - 1])
		                       : 0;
	}
	size_t sizes[2] = {0};
	for (uint32_t item = 0; item < of->num_items; item++) {
		uint8_t side = split->sides[item];
		const int32_t *gains = round->gains + side;
		int64_t gain = 0;
#pragma GCC unroll 4
		for (size_t i = of->starts[item]; i < of->starts[item + 1]; i++)
			gain += gains[2 * (size_t)of->groups[i]];
		round->ranks[side][sizes[side]++] = (struct sort_item){key_of_gain(gain), item};
	}
	sort_by_key(round->ranks[0], sizes[0]);
	sort_by_key(round->ranks[1], sizes[1]);
	return MIN(sizes[0], sizes[1]);
}

// False if no swap is worth making.
static bool swap_items(struct split *split, struct round *round)
{
	size_t pairs = rank_items(split, round), pair = 0;
	for (; pair < pairs; pair++) {
		const struct sort_item ranked[2] = {round->ranks[0][pair], round->ranks[1][pair]};
		if (gain_of_key(ranked[0].key) + gain_of_key(ranked[1].key) <= 0)
			break;
		for (size_t side = 0; side < 2; side++)
			if (random_next(&round->random) % SKIP_ONE_IN)
				move_item(split, ranked[side].index);
	}
	return pair > 0;
}

static int64_t total_savings(const struct split *split)
{
	int64_t total = 0;
	for (size_t i = 0; i < 2 * (size_t)split->of.num_groups; i++)
		total += split->savings[split->members[i]];
	return total;
}

static void choose_sides(struct split *split)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct round round = {
		.gains = ARENA_ARRAY(&arena, int32_t, 2 * (size_t)split->of.num_groups),
		.ranks = {ARENA_ARRAY(&arena, struct sort_item, split->of.num_items),
	                  ARENA_ARRAY(&arena, struct sort_item, split->of.num_items)},
	};
	random_seed(&round.random, split->place);
	count_members(split);
	int64_t first = total_savings(split), best = first;
	for (size_t i = 0, idle = 0; i < ROUNDS && idle < IDLE_ROUNDS && swap_items(split, &round);
	     i++) {
		int64_t total = total_savings(split);
		idle = total - best > (best - first) / 1000 ? 0 : idle + 1;
		best = MAX(best, total);
	}
}

// The items of one side, without the groups that hold only one of them, or all.
static struct split take_half(const struct split *split, uint8_t side, struct arena *arena)
{
	const struct memberships *of = &split->of;
	struct split half = {
		.place = 2 * split->place + side, .savings = split->savings, .pool = split->pool};
	for (uint32_t item = 0; item < of->num_items; item++)
		half.of.num_items += split->sides[item] == side;
	half.order = split->order + (side ? of->num_items - half.of.num_items : 0);

	uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, of->num_groups);
	size_t size = 0;
	for (size_t group = 0; group < of->num_groups; group++) {
		uint32_t members = split->members[2 * group + side];
		bool is_kept = members > 1 && members < half.of.num_items;
		numbers[group] = is_kept ? half.of.num_groups++ : DROPPED;
		size += is_kept ? members : 0;
	}
	half.items = ARENA_ARRAY(arena, uint32_t, half.of.num_items);
	half.of.starts = ARENA_ZEROED(arena, size_t, (size_t)half.of.num_items + 1);
	half.of.groups = ARENA_ARRAY(arena, uint32_t, size);
	for (size_t item = 0, taken = 0, used = 0; item < of->num_items; item++) {
		if (split->sides[item] != side)
			continue;
		for (size_t i = of->starts[item]; i < of->starts[item + 1]; i++)
			if (numbers[of->groups[i]] != DROPPED)
				half.of.groups[used++] = numbers[of->groups[i]];
		half.items[taken++] = split->items[item];
		half.of.starts[taken] = used;
	}
	return half;
}

static void order_split(struct split *split, struct arena *arena);

static void order_half(void *shared, size_t side)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct split half = take_half(shared, (uint8_t)side, &arena);
	order_split(&half, &arena);
}

static void order_split(struct split *split, struct arena *arena)
{
	uint32_t count = split->of.num_items;
	if (!split->of.num_groups || split->place >> DEPTH_LIMIT) {
		for (size_t i = 0; i < count; i++)
			split->order[i] = split->items[i];
		return;
	}
	split->sides = ARENA_ARRAY(arena, uint8_t, count);
	split->members = ARENA_ZEROED(arena, uint32_t, 2 * (size_t)split->of.num_groups);
	choose_sides(split);
	pool_for(count >= PARALLEL_FROM ? split->pool : NULL, 2, order_half, split);
}

void order_partition(const struct memberships *memberships, struct pool *pool, uint32_t *order)
{
	CLEANUP(arena_free) struct arena arena = {0};
	uint32_t count = memberships->num_items;
	int64_t *savings = ARENA_ARRAY(&arena, int64_t, (size_t)count + 1);
	struct split root = {.of = *memberships, .place = 1, .savings = savings, .pool = pool};
	root.order = order;
	root.items = ARENA_ARRAY(&arena, uint32_t, count);
	for (uint32_t i = 0; i < count; i++)
		root.items[i] = i;
	for (size_t n = 0; n <= count; n++)
		savings[n] = llround(UNIT * (double)n * log2((double)n + 1));
	order_split(&root, &arena);
}
