#include "merge/instr_site.h"

#include "base/sort.h"

#define SHORT_SITE 48

enum order { BY_VALUE, BY_FALLING_COUNT };

static inline uint64_t key_of(struct instr_value value, enum order order)
{
	return order == BY_VALUE ? value.value : ~value.count;
}

static void sort_long(struct instr_value *values, size_t count, enum order order)
{
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(count, sizeof *items);
	CLEANUP(memory_release) struct instr_value *copy = memory_alloc(count, sizeof *copy);
	for (uint32_t i = 0; i < count; i++) {
		items[i] = (struct sort_item){key_of(values[i], order), i};
		copy[i] = values[i];
	}
	sort_by_key(items, count);
	for (size_t i = 0; i < count; i++)
		values[i] = copy[items[i].index];
}

static inline void sort_values(struct instr_value *values, size_t count, enum order order)
{
	if (count > SHORT_SITE) {
		sort_long(values, count, order);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		struct instr_value value = values[i];
		size_t at = i;
		for (; at && key_of(values[at - 1], order) > key_of(value, order); at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

void instr_site_adopt(struct instr_site *site, uint64_t weight, struct arena *arena,
                      bool *overflowed)
{
	site->values = arena_copy(arena, site->values, site->count, sizeof *site->values);
	site->capacity = site->count;
	for (size_t i = 0; weight > 1 && i < site->count; i++)
		site->values[i].count =
			saturating_add(0, site->values[i].count, weight, UINT64_MAX, overflowed);
	sort_values(site->values, site->count, BY_FALLING_COUNT);
	site->count = MIN(site->count, INSTR_SITE_LIMIT);
}

// Both are sorted by value. Gives the number of entries in result.
static size_t join(struct instr_site sum, struct instr_site from, uint64_t weight,
                   uint64_t new_weight, struct instr_value *result, bool *overflowed)
{
	size_t count = 0, stored = 0;
	for (const struct instr_value *value = from.values; value < from.values + from.count;
	     value++) {
		while (stored < sum.count && sum.values[stored].value < value->value)
			result[count++] = sum.values[stored++];
		bool paired = stored < sum.count && sum.values[stored].value == value->value;
		uint64_t total =
			saturating_add(paired ? sum.values[stored].count : 0, value->count,
		                       paired ? weight : new_weight, UINT64_MAX, overflowed);
		result[count++] = (struct instr_value){value->value, total};
		stored += paired;
	}
	while (stored < sum.count)
		result[count++] = sum.values[stored++];
	return count;
}

// Adding nothing only puts equal counts in the order of their values.
static bool has_ties(const struct instr_site *site)
{
	for (size_t i = 1; i < site->count; i++)
		if (site->values[i].count == site->values[i - 1].count &&
		    site->values[i].value < site->values[i - 1].value)
			return true;
	return false;
}

void instr_site_add(struct instr_site *sum, struct instr_site from, uint64_t weight,
                    uint64_t new_weight, struct arena *arena, bool *overflowed)
{
	if (!from.count && !has_ties(sum))
		return;
	sort_values(sum->values, sum->count, BY_VALUE);
	if (!from.count) {
		sort_values(sum->values, sum->count, BY_FALLING_COUNT);
		return;
	}
	sort_values(from.values, from.count, BY_VALUE);
	struct instr_value room[2 * INSTR_SITE_LIMIT];
	size_t most = (size_t)sum->count + from.count;
	CLEANUP(memory_release)
	struct instr_value *large =
		most > COUNT_OF(room) ? memory_alloc(most, sizeof *large) : NULL;
	struct instr_value *result = large ? large : room;
	size_t count = join(*sum, from, weight, new_weight, result, overflowed);
	sort_values(result, count, BY_FALLING_COUNT);
	sum->count = (uint32_t)MIN(count, INSTR_SITE_LIMIT);
	if (sum->count > sum->capacity) {
		sum->capacity = MIN(MAX(sum->count, 2 * sum->capacity), INSTR_SITE_LIMIT);
		sum->values = ARENA_ARRAY(arena, struct instr_value, sum->capacity);
	}
	for (size_t i = 0; i < sum->count; i++)
		sum->values[i] = result[i];
}

void instr_site_sort(struct instr_site *site)
{
	sort_values(site->values, site->count, BY_FALLING_COUNT);
}

bool instr_site_repeats_value(struct instr_site site)
{
	for (size_t i = 1; i < site.count; i++)
		for (size_t k = 0; k < i; k++)
			if (site.values[i].value == site.values[k].value)
				return true;
	return false;
}
