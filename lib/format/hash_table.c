#include "format/hash_table.h"

#include "base/memory.h"

#define FIRST_BUCKETS ((size_t)64)

size_t hash_table_buckets(size_t count)
{
	size_t buckets = 1;
	while (count > 2 && buckets <= count + count / 3)
		buckets *= 2;
	return buckets;
}

size_t hash_table_growths(size_t count, size_t turns[HASH_TABLE_MAX_GROWTHS])
{
	size_t growths = 0;
	for (uint64_t full = FIRST_BUCKETS / 4 * 3; full <= count; full *= 2)
		turns[growths++] = (size_t)full - 1;
	return growths;
}

// Entries that were reversed an even number of times lead, latest first. The others follow,
// earliest first.
static void order_in_one_chain(size_t count, uint32_t *chain)
{
	size_t starts[HASH_TABLE_MAX_GROWTHS + 2] = {0};
	size_t growths = hash_table_growths(count, starts + 1), front = 0, back = count;
	starts[growths + 1] = count;
	for (size_t reversals = 0; reversals <= growths; reversals++) {
		size_t era = growths - reversals;
		for (size_t turn = starts[era + 1]; turn-- > starts[era];)
			chain[reversals % 2 ? --back : front++] = (uint32_t)turn;
	}
}

static void sort_into_buckets(const uint64_t *hashes, const uint32_t *from, size_t count,
                              size_t buckets, uint32_t *to)
{
	CLEANUP(memory_release) uint32_t *starts = memory_zeroed(buckets + 1, sizeof *starts);
	for (size_t i = 0; i < count; i++)
		starts[(hashes[i] & (buckets - 1)) + 1]++;
	for (size_t bucket = 1; bucket < buckets; bucket++)
		starts[bucket] += starts[bucket - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[hashes[from[i]] & (buckets - 1)]++] = from[i];
}

void hash_table_order(const uint64_t *hashes, size_t count, uint32_t *order)
{
	CLEANUP(memory_release) uint32_t *chain = memory_alloc(count, sizeof *chain);
	order_in_one_chain(count, chain);
	size_t buckets = hash_table_buckets(count);
	if (buckets < FIRST_BUCKETS) { // A small table shrinks at the end: one more reversal.
		sort_into_buckets(hashes, chain, count, FIRST_BUCKETS, order);
		for (size_t i = 0; i < count; i++)
			chain[i] = order[count - 1 - i];
	}
	sort_into_buckets(hashes, chain, count, buckets, order);
}
