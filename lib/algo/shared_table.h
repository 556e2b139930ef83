// shared_table.h: a hash table of array indexes that threads search and fill side by side, without
// locks. It holds only 32 bits of each key, so the caller checks each index against its array.
// A zeroed table has no room.
#pragma once
#include "algo/table.h"
#include <stdatomic.h>

struct shared_table {
	_Atomic uint64_t *slots; // The scrambled key above the index plus one; 0 if free.
	size_t mask;
	uint64_t multiplier; // Differs from run to run, so that no input can crowd the slots.
	uint32_t shift;
};

// Makes room for that many entries in all. No other thread may use the table meanwhile.
void shared_table_reserve(struct shared_table *table, size_t count);
void shared_table_free(struct shared_table *table);

// A search for one key.
struct shared_probe {
	const struct shared_table *table;
	uint32_t tag;
	size_t next;
};

// A key is two numbers. The second may be 0.
static inline struct shared_probe shared_probe(const struct shared_table *table, uint64_t first,
                                               uint64_t second)
{
	second *= table->multiplier;
	first = (first + (second ^ second >> 32)) * table->multiplier;
	uint32_t tag = (uint32_t)((first ^ first >> 32) * table->multiplier >> 32);
	return (struct shared_probe){table, tag, tag >> table->shift};
}

static inline void shared_prefetch(struct shared_probe probe)
{
	prefetch((const void *)&probe.table->slots[probe.next]);
}

// The next index that may be the key's. After the last one, it adds new_index and gives that.
// With TABLE_ABSENT as new_index, it only searches.
static inline uint32_t shared_next(struct shared_probe *probe, uint32_t new_index)
{
	for (;;) {
		_Atomic uint64_t *slot = &probe->table->slots[probe->next++ & probe->table->mask];
		uint64_t content = atomic_load_explicit(slot, memory_order_acquire);
		if (!content &&
		    (new_index == TABLE_ABSENT ||
		     atomic_compare_exchange_strong(slot, &content,
		                                    (uint64_t)probe->tag << 32 | (new_index + 1))))
			return new_index;
		if (content >> 32 == probe->tag)
			return (uint32_t)content - 1;
	}
}

// Replaces the index that shared_next has just given, if this one is lower.
static inline void shared_lower(const struct shared_probe *probe, uint32_t index)
{
	_Atomic uint64_t *slot = &probe->table->slots[(probe->next - 1) & probe->table->mask];
	uint64_t content = atomic_load(slot), lower = (uint64_t)probe->tag << 32 | (index + 1);
	while (lower < content && !atomic_compare_exchange_weak(slot, &content, lower))
		;
}
