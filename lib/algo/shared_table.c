#include "algo/shared_table.h"

#include "base/memory.h"

void shared_table_reserve(struct shared_table *table, size_t count)
{
	if (count >= TABLE_ABSENT / 4)
		memory_exhausted();
	if (table->slots && count <= table->mask - table->mask / 4)
		return;
	struct shared_table grown = {
		.mask = 15, .multiplier = table_key_of_pair(0, 0) | 1, .shift = 28};
	for (; count > grown.mask - grown.mask / 4; grown.shift--)
		grown.mask = grown.mask * 2 + 1;
	grown.slots = memory_zeroed(grown.mask + 1, sizeof *grown.slots);
	for (size_t i = 0; table->slots && i <= table->mask; i++) {
		uint64_t content = table->slots[i];
		if (!content)
			continue;
		size_t at = (size_t)(content >> 32 >> grown.shift);
		while (grown.slots[at])
			at = (at + 1) & grown.mask;
		atomic_store_explicit(&grown.slots[at], content, memory_order_relaxed);
	}
	shared_table_free(table);
	*table = grown;
}

void shared_table_free(struct shared_table *table)
{
	memory_free((void *)table->slots);
	*table = (struct shared_table){0};
}
