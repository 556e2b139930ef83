#include "merge/instr/internal.h"

#define BLOCK ((size_t)64) // Insertions whose cache misses overlap.
#define CACHED_RECORDS ((size_t)512)
#define PREFETCH_AHEAD ((size_t)16)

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

// Strays come in crowds. So at one, the table slots of the next records are asked for at once,
// and then the records that those name, instead of each miss waiting for the one before.
static void prefetch_strays(const struct instr_store *store, const struct instr_record *records,
                            size_t at, size_t count, size_t *prefetched)
{
	if (at < *prefetched)
		return;
	// A lone stray is mostly the start of another object file, and the guesses take over.
	size_t size =
		MIN(at < *prefetched + PREFETCH_AHEAD / 4 && at ? PREFETCH_AHEAD : 1, count - at);
	uint64_t keys[PREFETCH_AHEAD];
	for (size_t i = 0; i < size; i++)
		keys[i] = identify(store, &records[at + i]).key;
	for (size_t i = 0; i < size; i++) {
		uint32_t slot = table_get(&store->by_key, keys[i]);
		if (slot != TABLE_ABSENT)
			prefetch(&store->records.items[slot]);
	}
	*prefetched = at + size;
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
	size_t absent = 0, next = 0, resumed = 0, prefetched = 0;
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
			prefetch_strays(store, records, i, count, &prefetched);
			struct identity identity = identify(store, &records[i]);
			slots[i] = find(store, &identity);
			resumed = slots[i] == TABLE_ABSENT ? resumed : next;
		}
		absent += slots[i] == TABLE_ABSENT;
		next = slots[i] == TABLE_ABSENT ? next : slots[i] + 1;
	}
	return absent;
}

static inline bool follows(const struct instr_record *record)
{
	return record->counters == record[-1].counters + record[-1].num_counters;
}

static void mark_plain(const struct instr_store *store, const struct instr_record *records,
                       size_t count, uint32_t *slots)
{
	uint32_t joining = TABLE_ABSENT; // The slot that could ride on the record before.
	for (size_t i = 0; i < count; i++) {
		uint32_t slot = slots[i], expected = joining;
		joining = TABLE_ABSENT;
		if (slot == TABLE_ABSENT)
			continue;
		const struct instr_record *record = &records[i],
					  *stored = &store->records.items[slot];
		bool is_plain = !record->extras & !stored->extras &
		                (record->num_counters == stored->num_counters);
		bool is_zero = (const void *)record->counters == instr_zeros;
		bool rides = is_zero | (slot == expected && slot % STRIPE_RECORDS &&
		                        follows(record) && follows(stored));
		slots[i] |= is_plain * (SLOT_IS_PLAIN | rides * SLOT_RIDES);
		joining = is_plain & !is_zero ? slot + 1 : TABLE_ABSENT;
	}
}

size_t instr_store_find_and_mark(const struct instr_store *store,
                                 const struct instr_record *records, size_t count, uint32_t *slots)
{
	size_t absent = 0;
	for (size_t done = 0; done < count; done += CACHED_RECORDS) {
		absent += instr_store_find(store, records + done, MIN(CACHED_RECORDS, count - done),
		                           slots + done);
		mark_plain(store, records + done, MIN(CACHED_RECORDS, count - done), slots + done);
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
			if (store->records.count >= SLOT_INDEX)
				memory_exhausted();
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
