#include "merge/instr_store.h"

// Lookups go in passes over a block, so that their cache misses overlap.
#define BLOCK ((size_t)64)

static inline struct instr_record renamed(const struct instr_store *store,
                                          struct instr_record record)
{
	const struct rename *rename =
		store->renames ? renames_find(store->renames, record.name_ref) : NULL;
	if (rename) {
		record.name_ref = rename->name_ref;
		record.name = rename->name.data;
		record.name_size = (uint32_t)rename->name.size;
	}
	return record;
}

struct identity {
	uint64_t name_ref, hash, key;
};

static inline struct identity identify(const struct instr_store *store,
                                       const struct instr_record *record)
{
	uint64_t name_ref = renamed(store, *record).name_ref;
	struct identity identity = {name_ref, record->hash,
	                            table_key_of_pair(name_ref, record->hash)};
	table_prefetch(&store->by_key, identity.key);
	return identity;
}

static inline bool is_record(const struct instr_store *store, uint32_t slot,
                             const struct identity *identity)
{
	const struct instr_record *stored = &store->records.items[slot];
	return stored->name_ref == identity->name_ref && stored->hash == identity->hash;
}

static inline uint32_t find(const struct instr_store *store, const struct identity *identity)
{
	struct table_probe probe = table_probe(&store->by_key, identity->key);
	uint32_t slot;
	while ((slot = table_next(&probe)) != TABLE_ABSENT && !is_record(store, slot, identity))
		;
	return slot;
}

size_t instr_store_find(const struct instr_store *store, const struct instr_record *records,
                        size_t count, uint32_t *slots)
{
	if (!store->records.count) {
		memset(slots, 0xff, count * sizeof *slots);
		return count;
	}
	size_t absent = 0;
	for (size_t begin = 0; begin < count; begin += BLOCK) {
		struct identity identities[BLOCK];
		size_t size = MIN(BLOCK, count - begin);
		uint32_t *found = slots + begin;
		for (size_t i = 0; i < size; i++)
			identities[i] = identify(store, &records[begin + i]);
		for (size_t i = 0; i < size; i++) {
			found[i] = table_get(&store->by_key, identities[i].key);
			if (found[i] != TABLE_ABSENT)
				__builtin_prefetch(&store->records.items[found[i]]);
		}
		for (size_t i = 0; i < size; i++) {
			if (found[i] != TABLE_ABSENT && !is_record(store, found[i], &identities[i]))
				found[i] = find(store, &identities[i]);
			absent += found[i] == TABLE_ABSENT;
		}
	}
	return absent;
}

void instr_store_reserve(struct instr_store *store, size_t more)
{
	table_reserve(&store->by_key, store->records.count + more);
	vector_reserve(&store->records, store->records.count + more);
}

void instr_store_admit(struct instr_store *store, const struct instr_record *records, size_t count,
                       uint32_t *slots)
{
	for (size_t next = 0; next < count;) {
		struct identity identities[BLOCK];
		size_t indexes[BLOCK], size = 0;
		for (; next < count && size < BLOCK; next++) {
			if (slots[next] != TABLE_ABSENT)
				continue;
			identities[size] = identify(store, &records[next]);
			indexes[size++] = next;
		}
		for (size_t i = 0; i < size; i++) {
			uint32_t *slot = &slots[indexes[i]];
			*slot = find(store, &identities[i]);
			if (*slot != TABLE_ABSENT)
				continue;
			*slot = (uint32_t)store->records.count | SLOT_IS_NEW;
			table_add(&store->by_key, identities[i].key,
			          (uint32_t)store->records.count);
			*vector_push(&store->records) = renamed(store, records[indexes[i]]);
		}
	}
}

void instr_store_free(struct instr_store *store)
{
	vector_free(&store->records);
	table_free(&store->by_key);
}
