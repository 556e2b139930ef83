#include "algo/table.h"

#include "base/memory.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

// Address-space randomisation makes this differ from run to run, at no cost.
static uint64_t process_seed(void)
{
	static const char anchor;
	return (uint64_t)(uintptr_t)&anchor;
}

uint64_t table_key_of_bytes(struct span bytes)
{
	return XXH3_64bits_withSeed(bytes.data, bytes.size, process_seed());
}

uint64_t table_key_of_pair(uint64_t first, uint64_t second)
{
	const uint64_t pair[] = {first, second};
	return XXH3_64bits_withSeed(pair, sizeof pair, process_seed());
}

void table_reserve(struct table *table, size_t count)
{
	if (count >= TABLE_ABSENT / 2)
		memory_exhausted();
	if (count <= table->mask - table->mask / 4)
		return;
	struct table grown = {.mask = 15, .shift = 60, .multiplier = table_key_of_pair(0, 0) | 1};
	for (; count > grown.mask - grown.mask / 4; grown.shift--)
		grown.mask = grown.mask * 2 + 1;
	grown.slots = memory_zeroed(grown.mask + 1, sizeof *grown.slots);
	for (size_t i = 0; table->slots && i <= table->mask; i++)
		if (table->slots[i].value_plus_one)
			table_add(&grown, table->slots[i].key, table->slots[i].value_plus_one - 1);
	memory_free(table->slots);
	*table = grown;
}

void table_free(struct table *table)
{
	memory_free(table->slots);
	*table = (struct table){0};
}
