// table.h: a flat hash table from 64-bit keys to array indexes. A zeroed table is empty.
// Keys from files are scrambled with a per-process seed, so no input can crowd the slots.
// Slot order therefore differs from run to run: never let it reach an output.
#pragma once
#include "base/span.h"

#define TABLE_ABSENT UINT32_MAX

struct __attribute__((packed, aligned(4))) table_slot {
	uint64_t key;
	uint32_t value_plus_one; // 0 in a free slot, so that fresh zero pages are an empty table.
};

struct table {
	struct table_slot *slots;
	size_t count, mask;
	uint64_t multiplier;
	uint32_t shift;
};

// Makes room for that many entries in all.
void table_reserve(struct table *table, size_t count);
void table_free(struct table *table);

// Keys for things that are not one number. They can collide: use table_probe with them.
uint64_t table_key_of_bytes(struct span bytes);
uint64_t table_key_of_pair(uint64_t first, uint64_t second);

static inline size_t table_home(const struct table *table, uint64_t key)
{
	key *= table->multiplier;
	return (size_t)((key ^ key >> 32) * table->multiplier >> table->shift);
}

static inline void table_prefetch(const struct table *table, uint64_t key)
{
	if (table->slots)
		prefetch(&table->slots[table_home(table, key)]);
}

// Goes through the values that were added under one key:
//	struct table_probe probe = table_probe(table, key);
//	while ((index = table_next(&probe)) != TABLE_ABSENT)
struct table_probe {
	const struct table *table;
	uint64_t key;
	size_t at;
};

static inline struct table_probe table_probe(const struct table *table, uint64_t key)
{
	return (struct table_probe){table, key, table->slots ? table_home(table, key) : 0};
}

static inline uint32_t table_next(struct table_probe *probe)
{
	const struct table *table = probe->table;
	while (table->slots && table->slots[probe->at].value_plus_one) {
		const struct table_slot *slot = &table->slots[probe->at];
		probe->at = (probe->at + 1) & table->mask;
		if (slot->key == probe->key)
			return slot->value_plus_one - 1;
	}
	return TABLE_ABSENT;
}

// One value of the key, or TABLE_ABSENT.
static inline uint32_t table_get(const struct table *table, uint64_t key)
{
	struct table_probe probe = table_probe(table, key);
	return table_next(&probe);
}

static inline void table_make_room(struct table *table)
{
	if (table->count >= table->mask - table->mask / 4)
		table_reserve(table, table->count + 1);
}

// Gives the key's value. A key that has none gets this one.
static inline uint32_t table_intern(struct table *table, uint64_t key, uint32_t value)
{
	table_make_room(table);
	for (size_t at = table_home(table, key);; at = (at + 1) & table->mask) {
		struct table_slot *slot = &table->slots[at];
		if (!slot->value_plus_one) {
			*slot = (struct table_slot){key, value + 1};
			table->count++;
			return value;
		}
		if (slot->key == key)
			return slot->value_plus_one - 1;
	}
}

// Adds the value, even if the key has others.
static inline void table_add(struct table *table, uint64_t key, uint32_t value)
{
	table_make_room(table);
	size_t at = table_home(table, key);
	while (table->slots[at].value_plus_one)
		at = (at + 1) & table->mask;
	table->slots[at] = (struct table_slot){key, value + 1};
	table->count++;
}
