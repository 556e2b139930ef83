#include "merge/instr/internal.h"

#include "algo/sort.h"

#define SHORT_SITE 48

enum order { BY_VALUE, BY_FALLING_COUNT };

static void sort_long(struct instr_value *values, size_t count, enum order order)
{
	CLEANUP(memory_release) struct sort_item *items = memory_alloc(count, sizeof *items);
	CLEANUP(memory_release) struct instr_value *copy = memory_alloc(count, sizeof *copy);
	for (uint32_t i = 0; i < count; i++) {
		items[i] = (struct sort_item){
			order == BY_VALUE ? values[i].value : ~values[i].count, i};
		copy[i] = values[i];
	}
	sort_by_key(items, count);
	for (size_t i = 0; i < count; i++)
		values[i] = copy[items[i].index];
}

// Equal counts keep their order.
static void sort_by_count(struct instr_value *values, size_t count)
{
	if (count > SHORT_SITE) {
		sort_long(values, count, BY_FALLING_COUNT);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		struct instr_value value = values[i];
		size_t at = i;
		for (; at && values[at - 1].count < value.count; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

void instr_site_adopt(struct instr_site *site, uint64_t weight, bool *overflowed)
{
	for (size_t i = 0; weight > 1 && i < site->count; i++)
		site->values[i].count =
			saturating_add(0, site->values[i].count, weight, UINT64_MAX, overflowed);
	sort_by_count(site->values, site->count);
	site->count = MIN(site->count, INSTR_SITE_LIMIT);
}

static inline bool precedes(struct instr_value a, struct instr_value b)
{
	return a.count != b.count ? a.count > b.count : a.value < b.value;
}

bool instr_site_is_sorted(struct instr_site site)
{
	for (size_t i = 1; i < site.count; i++)
		if (precedes(site.values[i], site.values[i - 1]))
			return false;
	return true;
}

// LLVM sorts by value to add, and then by count. Sites that are nearly in that order are the
// rule, and insertion is quickest for them.
static void sort_sums(struct instr_value *values, size_t count)
{
	if (count > SHORT_SITE) {
		sort_long(values, count, BY_VALUE);
		sort_long(values, count, BY_FALLING_COUNT);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		struct instr_value value = values[i];
		size_t at = i;
		for (; at && precedes(value, values[at - 1]); at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

static void append(struct instr_site *site, struct instr_value value, struct arena *arena)
{
	if (site->count == site->capacity) {
		struct instr_value *old = site->values;
		site->capacity = MAX(2, 2 * site->capacity);
		site->values = ARENA_ARRAY(arena, struct instr_value, site->capacity);
		for (size_t i = 0; i < site->count; i++)
			site->values[i] = old[i];
	}
	site->values[site->count++] = value;
}

void instr_site_add(struct instr_site *sum, struct instr_site from, uint64_t weight,
                    uint64_t new_weight, struct arena *arena, bool *overflowed)
{
	size_t stored = sum->count;
	uint64_t paired[(INSTR_SITE_LIMIT + 63) / 64] = {0};
	for (size_t i = 0; i < from.count; i++) {
		struct instr_value value = from.values[i];
		size_t at = 0;
		while (at < stored &&
		       (sum->values[at].value != value.value || paired[at / 64] >> at % 64 & 1))
			at++;
		if (at == stored) {
			value.count =
				saturating_add(0, value.count, new_weight, UINT64_MAX, overflowed);
			append(sum, value, arena);
			continue;
		}
		paired[at / 64] |= UINT64_C(1) << at % 64;
		sum->values[at].count = saturating_add(sum->values[at].count, value.count, weight,
		                                       UINT64_MAX, overflowed);
	}
	sort_sums(sum->values, sum->count);
	sum->count = MIN(sum->count, INSTR_SITE_LIMIT);
}

void instr_site_sort(struct instr_site *site)
{
	sort_by_count(site->values, site->count);
}

bool instr_site_repeats_value(struct instr_site site)
{
	for (size_t i = 1; i < site.count; i++)
		for (size_t k = 0; k < i; k++)
			if (site.values[i].value == site.values[k].value)
				return true;
	return false;
}
