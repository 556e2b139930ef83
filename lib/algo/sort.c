#include "algo/sort.h"

#include "base/memory.h"

#define INSERTION_UP_TO 32
#define MERGE_UP_TO 8
#define KEY_BYTES 7 // Of the name. The key's last byte tells how many of them there were.
#define PARALLEL_FROM 16384
#define PREFETCH_AHEAD 16
#define NESTING_LIMIT 64 // Names that are prefixes of each other would otherwise fill the stack.

static void insertion_sort(struct sort_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct sort_item item = items[i];
		size_t at = i;
		for (; at && items[at - 1].key > item.key; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

// Most significant digit first, starting at the highest bit in which the keys differ.
static void radix_sort(struct sort_item *items, struct sort_item *spare, size_t count)
{
	if (count <= INSERTION_UP_TO) {
		insertion_sort(items, count);
		return;
	}
	uint64_t differing = 0;
	for (size_t i = 1; i < count; i++)
		differing |= items[i].key ^ items[0].key;
	if (!differing)
		return;
	int shift = MAX(56 - __builtin_clzll(differing), 0);
	size_t ends[257] = {0};
	for (size_t i = 0; i < count; i++)
		ends[(items[i].key >> shift & 255) + 1]++;
	for (size_t digit = 1; digit < 256; digit++)
		ends[digit] += ends[digit - 1];
	for (size_t i = 0; i < count; i++)
		spare[ends[items[i].key >> shift & 255]++] = items[i];
	memcpy(items, spare, count * sizeof *items);
	for (size_t digit = 0, begin = 0; shift && digit < 256; begin = ends[digit++])
		if (ends[digit] - begin > 1)
			radix_sort(items + begin, spare + begin, ends[digit] - begin);
}

void sort_by_key(struct sort_item *items, size_t count)
{
	struct sort_item *spare =
		count > INSERTION_UP_TO ? memory_alloc(count, sizeof *spare) : NULL;
	radix_sort(items, spare, count);
	memory_free(spare);
}

struct name_sort {
	struct pool *pool;
	struct sort_item *items, *spare;
	const struct span *names;
	const size_t *cuts; // NULL for a full sort.
	size_t num_cuts;
};

// Items whose names agree in their first depth bytes.
struct range {
	const struct name_sort *sort;
	size_t begin, end, depth, nesting;
};

static void load_keys(void *shared, size_t begin, size_t end)
{
	const struct range *range = shared;
	struct sort_item *items = range->sort->items + range->begin;
	const struct span *names = range->sort->names;
	for (size_t i = begin; i < end; i++) {
		if (i + (size_t)2 * PREFETCH_AHEAD < end) {
			prefetch(&names[items[i + (size_t)2 * PREFETCH_AHEAD].index]);
			prefetch(names[items[i + PREFETCH_AHEAD].index].data + range->depth);
		}
		struct span rest = span_from(names[items[i].index], range->depth);
		uint64_t key = 0;
		if (rest.size >= sizeof key)
			memcpy(&key, rest.data, sizeof key);
		else if (rest.size)
			memcpy(&key, rest.data, rest.size);
		key = load_u64(&key, !HOST_IS_BIG_ENDIAN);
		items[i].key = (key & ~UINT64_C(255)) | MIN(rest.size, KEY_BYTES + 1);
	}
}

static bool needs_sorting(const struct name_sort *sort, size_t begin, size_t end)
{
	if (end - begin < 2 || !sort->cuts)
		return end - begin >= 2;
	for (size_t i = 0; i < sort->num_cuts; i++)
		if (sort->cuts[i] > begin && sort->cuts[i] < end)
			return true;
	return false;
}

static int compare_rests(const struct range *range, struct sort_item a, struct sort_item b)
{
	const struct span *names = range->sort->names;
	int order = span_compare(span_from(names[a.index], range->depth),
	                         span_from(names[b.index], range->depth));
	return order ? order : compare_u64(a.index, b.index);
}

static void merge_sort(const struct range *range, struct sort_item *items, struct sort_item *spare,
                       size_t count)
{
	if (count < 2)
		return;
	size_t half = count / 2;
	merge_sort(range, items, spare, half);
	merge_sort(range, items + half, spare, count - half);
	memcpy(spare, items, half * sizeof *items);
	for (size_t left = 0, right = half, to = 0; left < half; to++) {
		bool from_right =
			right < count && compare_rests(range, items[right], spare[left]) < 0;
		items[to] = from_right ? items[right++] : spare[left++];
	}
}

static void sort_range(struct range range);

static void sort_listed_range(void *shared, size_t index)
{
	sort_range(((const struct range *)shared)[index]);
}

static void sort_range(struct range range)
{
	const struct name_sort *sort = range.sort;
	size_t count = range.end - range.begin;
	struct sort_item *items = sort->items + range.begin, *spare = sort->spare + range.begin;
	if (count <= MERGE_UP_TO || range.nesting >= NESTING_LIMIT) {
		merge_sort(&range, items, spare, count);
		return;
	}
	struct pool *pool = count >= PARALLEL_FROM ? sort->pool : NULL;
	pool_for_ranges(pool, count, PARALLEL_FROM / 2, load_keys, &range);
	radix_sort(items, spare, count);

	CLEANUP(vector_free) VECTOR(struct range) ties = {0};
	for (size_t begin = 0, end = 0; begin < count; begin = end) {
		while (end < count && items[end].key == items[begin].key)
			end++;
		if (!needs_sorting(sort, range.begin + begin, range.begin + end))
			continue;
		bool names_go_on = (items[begin].key & 255) > KEY_BYTES;
		*vector_push(&ties) =
			(struct range){sort, range.begin + begin, range.begin + end,
		                       range.depth + (names_go_on ? KEY_BYTES : 0),
		                       names_go_on ? range.nesting + 1 : NESTING_LIMIT};
	}
	pool_for(pool, ties.count, sort_listed_range, ties.items);
}

void sort_around_cuts(struct pool *pool, struct sort_item *items, size_t count,
                      const struct span *names, const size_t *cuts, size_t num_cuts)
{
	struct name_sort sort = {pool, items, NULL, names, cuts, num_cuts};
	if (!needs_sorting(&sort, 0, count))
		return;
	struct sort_item few[MERGE_UP_TO];
	CLEANUP(memory_release)
	struct sort_item *many = count > MERGE_UP_TO ? memory_alloc(count, sizeof *many) : NULL;
	sort.spare = many ? many : few;
	sort_range((struct range){&sort, 0, count, 0, 0});
}

void sort_by_name(struct pool *pool, struct sort_item *items, size_t count,
                  const struct span *names)
{
	sort_around_cuts(pool, items, count, names, NULL, 0);
}
