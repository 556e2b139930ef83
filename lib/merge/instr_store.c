#include "merge/instr_store.h"

#define BLOCK ((size_t)64) // Insertions whose cache misses overlap.
#define PREFETCH_AHEAD 8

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

static inline bool is_at(const struct instr_store *store, size_t slot, uint64_t name_ref,
                         uint64_t hash)
{
	return slot < store->records.count &&
	       is_record(store, (uint32_t)slot, &(struct identity){name_ref, hash});
}

// Inputs that share code list it in the same order, so a record mostly follows the one found
// last. After a stray, the order before it tends to resume. Both guesses spare a table lookup.
size_t instr_store_find(const struct instr_store *store, const struct instr_record *records,
                        size_t count, uint32_t *slots)
{
	if (!store->records.count) {
		memset(slots, 0xff, count * sizeof *slots);
		return count;
	}
	size_t absent = 0, next = 0, resumed = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t name_ref = renamed(store, records[i]).name_ref, hash = records[i].hash;
		if (is_at(store, next, name_ref, hash)) {
			slots[i] = (uint32_t)next++;
			continue;
		}
		if (is_at(store, next + 1, name_ref, hash)) {
			slots[i] = (uint32_t)next + 1;
		} else if (is_at(store, resumed, name_ref, hash)) {
			slots[i] = (uint32_t)resumed;
			resumed = next;
		} else {
			identify(store, &records[MIN(i + PREFETCH_AHEAD, count - 1)]);
			struct identity identity = identify(store, &records[i]);
			slots[i] = find(store, &identity);
			resumed = slots[i] == TABLE_ABSENT ? resumed : next;
		}
		absent += slots[i] == TABLE_ABSENT;
		next = slots[i] == TABLE_ABSENT ? next : slots[i] + 1;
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
