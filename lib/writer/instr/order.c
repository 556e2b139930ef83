#include "writer/instr/internal.h"

#include "format/hash_table.h"

#define FULL_SORT_UP_TO 1024
#define GRAIN 16384
#define PREFETCH_AHEAD 16
// Hashes can be chosen to collide, which makes the replay quadratic. Past this many probes for
// each record, the records of that name stay in the order in which they were met.
#define PROBE_ALLOWANCE 256

// LLVM inserts the names in sorted order. A name's place depends only on which growths of the
// table follow it, and on its order among the few names of its bucket. So a large table needs no
// full sort: the names are split at the growths, and then sorted within each bucket.
struct ordering {
	const struct instr_record *records;
	const struct span *texts;
	const struct sort_item *by_turn;
	uint64_t *hashes;      // By turn.
	const uint32_t *turns; // In the order of the file.
	uint32_t *result;
	uint64_t *groups; // Equal for neighbours of one bucket and era.
	size_t count, growths[HASH_TABLE_MAX_GROWTHS], num_growths;
};

struct group {
	size_t begin, count;
};

static void gather_hashes(void *shared, size_t begin, size_t end)
{
	const struct ordering *ordering = shared;
	for (size_t turn = begin; turn < end; turn++)
		ordering->hashes[turn] = ordering->records[ordering->by_turn[turn].index].name_ref;
}

static void gather_result(void *shared, size_t begin, size_t end)
{
	const struct ordering *ordering = shared;
	uint64_t mask = hash_table_buckets(ordering->count) - 1;
	for (size_t i = begin; i < end; i++) {
		uint32_t turn = ordering->turns[i];
		size_t era = ordering->num_growths;
		while (era && turn < ordering->growths[era - 1])
			era--;
		ordering->result[i] = ordering->by_turn[turn].index;
		ordering->groups[i] = (ordering->hashes[turn] & mask) * 64 + era;
	}
}

static void sort_group(const struct ordering *ordering, size_t begin, size_t count)
{
	uint32_t *records = ordering->result + begin;
	bool ascends = ordering->turns[begin] < ordering->turns[begin + 1];
	struct sort_item few[8];
	CLEANUP(memory_release)
	struct sort_item *many = count > COUNT_OF(few) ? memory_alloc(count, sizeof *many) : NULL;
	struct sort_item *items = many ? many : few;
	for (size_t i = 0; i < count; i++)
		items[i].index = records[i];
	sort_by_name(NULL, items, count, ordering->texts);
	for (size_t i = 0; i < count; i++)
		records[i] = items[ascends ? i : count - 1 - i].index;
}

// Sorts the groups that start in the range.
static void sort_groups(void *shared, size_t begin, size_t end)
{
	const struct ordering *ordering = shared;
	const uint64_t *groups = ordering->groups;
	CLEANUP(vector_free) VECTOR(struct group) found = {0};
	for (size_t i = begin; i < end; i++) {
		size_t count = 1;
		if (i && groups[i - 1] == groups[i])
			continue;
		while (i + count < ordering->count && groups[i + count] == groups[i])
			count++;
		if (count > 1)
			*vector_push(&found) = (struct group){i, count};
	}
	for (size_t i = 0; i < found.count; i++) {
		for (size_t k = 0; k < 2 && i + PREFETCH_AHEAD < found.count; k++) {
			prefetch(&ordering->texts
			                  [ordering->result[found.items[i + PREFETCH_AHEAD].begin +
			                                    k]]);
			prefetch(
				ordering->texts[ordering->result[found.items[i + PREFETCH_AHEAD / 2]
			                                                 .begin +
			                                         k]]
					.data);
		}
		sort_group(ordering, found.items[i].begin, found.items[i].count);
	}
}

uint32_t *instr_order_names(const struct instr_profile *profile, const struct instr_names *names,
                            struct pool *pool)
{
	size_t count = names->count;
	CLEANUP(memory_release) struct span *texts = instr_names_texts(profile);
	CLEANUP(memory_release) struct sort_item *by_turn = memory_alloc(count, sizeof *by_turn);
	for (size_t i = 0; i < count; i++)
		by_turn[i].index = names->firsts[i];
	struct ordering ordering = {
		.records = profile->records, .texts = texts, .by_turn = by_turn, .count = count};
	ordering.num_growths = hash_table_growths(count, ordering.growths);
	if (count <= FULL_SORT_UP_TO)
		sort_by_name(pool, by_turn, count, texts);
	else
		sort_around_cuts(pool, by_turn, count, texts, ordering.growths,
		                 ordering.num_growths);

	CLEANUP(memory_release)
	uint64_t *hashes = ordering.hashes = memory_alloc(count, sizeof *hashes);
	pool_for_ranges(pool, count, GRAIN, gather_hashes, &ordering);
	CLEANUP(memory_release) uint32_t *turns = memory_alloc(count, sizeof *turns);
	hash_table_order(hashes, count, turns);
	ordering.turns = turns;
	ordering.result = memory_alloc(count, sizeof *ordering.result);
	CLEANUP(memory_release)
	uint64_t *groups = ordering.groups = memory_alloc(count, sizeof *groups);
	pool_for_ranges(pool, count, GRAIN, gather_result, &ordering);
	if (count > FULL_SORT_UP_TO)
		pool_for_ranges(pool, count, GRAIN, sort_groups, &ordering);
	return ordering.result;
}

// LLVM's open-addressed table of one name's hashes.
struct slots {
	const struct instr_record *records;
	const struct llvm_release *release;
	uint32_t *records_plus_one;
	size_t size;
	uint64_t probes_left;
};

static void insert(struct slots *slots, uint32_t record)
{
	uint64_t hash = slots->records[record].hash, mixed = hash * UINT64_C(0xbf58476d1ce4e5b9);
	size_t at = (size_t)(slots->release->mixes_hashes ? mixed ^ mixed >> 31 : hash * 37);
	for (size_t step = 1; slots->probes_left && slots->records_plus_one[at &= slots->size - 1];
	     step++) {
		at += slots->release->probes_linearly ? 1 : step;
		slots->probes_left--;
	}
	slots->records_plus_one[at & (slots->size - 1)] = record + 1;
}

static void grow(struct slots *slots)
{
	CLEANUP(memory_release) uint32_t *old = slots->records_plus_one;
	size_t old_size = slots->size;
	slots->size = old_size ? MAX(64, 2 * old_size) : 4;
	slots->records_plus_one = memory_zeroed(slots->size, sizeof *old);
	for (size_t i = 0; i < old_size; i++)
		if (old[i])
			insert(slots, old[i] - 1);
}

void instr_order_records(const struct instr_names *names, uint32_t first,
                         const struct llvm_release *release, record_order *order)
{
	order->count = 0;
	do
		*vector_push(order) = first;
	while ((first = names->next[first]));
	if (order->count == 1)
		return;
	struct slots slots = {names->records, release,
	                      .probes_left = (uint64_t)order->count * PROBE_ALLOWANCE};
	for (size_t i = 0; i < order->count; i++) {
		if (4 * (i + 1) >= 3 * slots.size)
			grow(&slots);
		insert(&slots, order->items[i]);
	}
	for (size_t i = 0, count = 0; slots.probes_left && i < slots.size; i++)
		if (slots.records_plus_one[i])
			order->items[count++] = slots.records_plus_one[i] - 1;
	memory_release(&slots.records_plus_one);
}
