#include "reader/instr/instr.h"

#include "format/instr/instr.h"
#include "hash/md5.h"
#include "io/compress.h"
#include <stdlib.h>

#define GROUP_BYTES (192 * KIB) // The inflated names of one task stay in a core's cache.
#define PREFETCH_AHEAD 16
// Chunks are remembered only while they cost less than this plus the names themselves.
#define CHUNK_ALLOWANCE (2 * MIB)

struct known_chunk {
	uint64_t print_high;
	const uint32_t *ids;
	size_t num_names;
};

struct chunk {
	struct span payload;
	size_t offset, plain_size;
	bool packed;
	struct fingerprint print;
	const uint32_t *ids; // NULL until its names are in the cache.
	size_t num_names;
	const char *fault;
};

static bool take_chunk(struct cursor *list, struct chunk *chunk)
{
	*chunk = (struct chunk){.offset = list->pos};
	uint64_t plain_size = cursor_uleb(list, "the names"),
		 packed_size = cursor_uleb(list, "the names");
	uint64_t size = packed_size ? packed_size : plain_size;
	if (size > cursor_left(list) || plain_size >= UINT32_MAX ||
	    !compress_size_is_plausible(size, plain_size))
		return error_at_offset(list->err, chunk->offset,
		                       "the names are damaged: a chunk's size is impossible");
	chunk->payload = cursor_span(list, size, "the names");
	chunk->plain_size = (size_t)plain_size;
	chunk->packed = packed_size > 0;
	cursor_skip_zeros(list);
	return cursor_ok(list);
}

// room holds plain_size bytes. On failure it sets the chunk's fault.
static void unpack_chunk(struct chunk *chunk, struct inflater *inflater, char *room,
                         span_list *names)
{
	struct span rest = chunk->packed ? (struct span){room, chunk->plain_size} : chunk->payload;
	if (chunk->packed && !inflater_run(inflater, chunk->payload, room, chunk->plain_size))
		chunk->fault = "the names are damaged: their zlib data does not inflate";
	for (bool more = rest.size > 0; more && !chunk->fault; chunk->num_names++) {
		struct span *name = vector_push(names);
		more = span_split(&rest, NAME_LIST_SEPARATOR, name);
		if (!name->size)
			chunk->fault = "the names are damaged: one is empty";
	}
}

bool instr_name_list_read(struct cursor list, struct arena *arena, span_list *names)
{
	CLEANUP(inflater_free) struct inflater inflater = {0};
	for (struct chunk chunk; cursor_left(&list) && take_chunk(&list, &chunk);) {
		unpack_chunk(&chunk, &inflater,
		             arena_alloc(arena, chunk.packed ? chunk.plain_size : 0, 1), names);
		if (chunk.fault)
			return error_at_offset(list.err, chunk.offset, "%s", chunk.fault);
	}
	return cursor_ok(&list);
}

void name_cache_init(struct name_cache *cache)
{
	*cache = (struct name_cache){0};
	pthread_rwlock_init(&cache->lock, NULL);
}

void name_cache_forget(struct name_cache *cache)
{
	table_free(&cache->id_by_ref);
	table_free(&cache->chunk_by_print);
	vector_free(&cache->names);
	vector_free(&cache->chunks);
}

void name_cache_free(struct name_cache *cache)
{
	name_cache_forget(cache);
	pthread_rwlock_destroy(&cache->lock);
	arena_free(&cache->arena);
}

size_t name_cache_bytes(struct name_cache *cache)
{
	pthread_rwlock_rdlock(&cache->lock);
	size_t bytes = cache->arena.size;
	pthread_rwlock_unlock(&cache->lock);
	return bytes;
}

struct list_reading {
	struct name_cache *cache;
	struct arena *arena; // Tasks use it only under the cache's write lock.
	VECTOR(struct chunk) chunks;
	VECTOR(size_t) group_ends; // The chunks that one task unpacks.
};

static void recall_chunks(void *shared, size_t begin, size_t end)
{
	struct list_reading *reading = shared;
	struct name_cache *cache = reading->cache;
	struct chunk *chunks = reading->chunks.items;
	for (size_t i = begin; i < end; i++) {
		chunks[i].print = fingerprint_of(chunks[i].payload.data, chunks[i].payload.size, 0);
		chunks[i].print.high += 2 * (uint64_t)chunks[i].plain_size + chunks[i].packed;
	}
	pthread_rwlock_rdlock(&cache->lock);
	for (size_t i = begin; i < end; i++) {
		uint32_t index = table_get(&cache->chunk_by_print, chunks[i].print.low);
		const struct known_chunk *known =
			index == TABLE_ABSENT ? NULL : &cache->chunks.items[index];
		if (known && known->print_high == chunks[i].print.high) {
			chunks[i].ids = known->ids;
			chunks[i].num_names = known->num_names;
		}
	}
	pthread_rwlock_unlock(&cache->lock);
}

// Called with the write lock held. ref lies in an array with spare entries, for prefetching.
static inline uint32_t intern_name(struct name_cache *cache, struct span name, const uint64_t *ref)
{
	table_prefetch(&cache->id_by_ref, ref[PREFETCH_AHEAD]);
	uint32_t id = table_intern(&cache->id_by_ref, *ref, (uint32_t)cache->names.count);
	if (id == cache->names.count)
		*vector_push(&cache->names) = (struct cached_name){
			{arena_copy(&cache->arena, name.data, name.size, 1), name.size}, *ref};
	return id;
}

static void intern_chunk(struct list_reading *reading, struct chunk *chunk,
                         const struct span *names, const uint64_t *refs)
{
	struct name_cache *cache = reading->cache;
	uint32_t index = (uint32_t)cache->chunks.count;
	bool remember = cache->chunk_bytes < CHUNK_ALLOWANCE + cache->arena.size / 8 &&
	                table_intern(&cache->chunk_by_print, chunk->print.low, index) == index;
	uint32_t *ids =
		ARENA_ARRAY(remember ? &cache->arena : reading->arena, uint32_t, chunk->num_names);
	for (size_t i = 0; i < chunk->num_names; i++)
		ids[i] = intern_name(cache, names[i], refs + i);
	chunk->ids = ids;
	if (remember) {
		*vector_push(&cache->chunks) =
			(struct known_chunk){chunk->print.high, ids, chunk->num_names};
		cache->chunk_bytes += sizeof(struct known_chunk) + chunk->num_names * sizeof *ids;
	}
}

static void learn_group(void *shared, size_t group)
{
	struct list_reading *reading = shared;
	struct chunk *begin =
		reading->chunks.items + (group ? reading->group_ends.items[group - 1] : 0);
	struct chunk *end = reading->chunks.items + reading->group_ends.items[group];
	size_t size = 0;
	for (const struct chunk *chunk = begin; chunk < end; chunk++)
		size += chunk->ids ? 0 : chunk->plain_size;
	CLEANUP(memory_release) char *room = memory_alloc(size, 1);
	CLEANUP(inflater_free) struct inflater inflater = {0};
	size_t guess = MIN(size, GROUP_BYTES) / 64 + 1;
	CLEANUP(vector_free) span_list names = {memory_alloc(guess, sizeof *names.items), 0, guess};
	char *free_room = room;
	for (struct chunk *chunk = begin; chunk < end; chunk++) {
		if (chunk->ids)
			continue;
		unpack_chunk(chunk, &inflater, free_room, &names);
		free_room += chunk->plain_size;
		if (chunk->fault)
			return;
	}
	CLEANUP(memory_release)
	uint64_t *refs = memory_zeroed(names.count + PREFETCH_AHEAD, sizeof *refs);
	md5_names(names.items, names.count, refs);

	pthread_rwlock_wrlock(&reading->cache->lock);
	size_t first = 0;
	for (struct chunk *chunk = begin; chunk < end; chunk++) {
		if (chunk->ids)
			continue;
		intern_chunk(reading, chunk, names.items + first, refs + first);
		first += chunk->num_names;
	}
	pthread_rwlock_unlock(&reading->cache->lock);
}

static void learn_chunks(struct list_reading *reading, size_t expected, struct pool *pool)
{
	size_t size = 0;
	bool any = false;
	for (size_t i = 0; i < reading->chunks.count; i++) {
		const struct chunk *chunk = &reading->chunks.items[i];
		any |= !chunk->ids;
		size += chunk->ids ? 0 : chunk->plain_size;
		if (any && (size >= GROUP_BYTES || i + 1 == reading->chunks.count)) {
			*vector_push(&reading->group_ends) = i + 1;
			size = 0;
			any = false;
		}
	}
	if (reading->group_ends.count > 1) {
		pthread_rwlock_wrlock(&reading->cache->lock);
		table_reserve(&reading->cache->id_by_ref, expected);
		vector_reserve(&reading->cache->names, expected);
		pthread_rwlock_unlock(&reading->cache->lock);
	}
	pool_for(pool, reading->group_ends.count, learn_group, reading);
}

// Ids mostly ascend, so each word is gathered in a register.
static void mark_chunk(uint64_t *bits, const struct chunk *chunk)
{
	for (size_t i = 0; i < chunk->num_names;) {
		uint32_t word = chunk->ids[i] / 64;
		uint64_t marks = 0;
		for (; i < chunk->num_names && chunk->ids[i] / 64 == word; i++)
			marks |= UINT64_C(1) << chunk->ids[i] % 64;
		bits[word] |= marks;
	}
}

static bool mark_names(struct name_set *set, const struct list_reading *reading, struct error *err)
{
	pthread_rwlock_rdlock(&set->cache->lock);
	set->num_ids = set->cache->names.count;
	pthread_rwlock_unlock(&set->cache->lock);
	set->bits = ARENA_ZEROED(reading->arena, uint64_t, set->num_ids / 64 + 1);
	for (size_t i = 0; i < reading->chunks.count; i++) {
		const struct chunk *chunk = &reading->chunks.items[i];
		if (chunk->fault)
			return error_at_offset(err, chunk->offset, "%s", chunk->fault);
		if (chunk->ids)
			mark_chunk(set->bits, chunk);
	}
	return true;
}

bool name_set_read(struct name_set *set, struct name_cache *cache, struct cursor list,
                   size_t expected, struct pool *pool, struct arena *arena)
{
	*set = (struct name_set){.cache = cache};
	struct list_reading reading = {.cache = cache, .arena = arena};
	for (struct chunk chunk; cursor_left(&list) && take_chunk(&list, &chunk);)
		*vector_push(&reading.chunks) = chunk;
	if (cursor_ok(&list)) {
		pool_for_ranges(pool, reading.chunks.count, 512, recall_chunks, &reading);
		learn_chunks(&reading, expected, pool);
		mark_names(set, &reading, list.err);
	}
	vector_free(&reading.chunks);
	vector_free(&reading.group_ends);
	return cursor_ok(&list);
}

// Inputs that share code list it in the same order, so a name mostly follows the one found last.
struct name_finder {
	const struct name_cache *cache;
	size_t next, resumed;
};

static inline bool has_ref(const struct name_cache *cache, size_t id, uint64_t ref)
{
	return id < cache->names.count && cache->names.items[id].ref == ref;
}

// The id of records[index], or TABLE_ABSENT. Called with the read lock held.
static inline __attribute__((always_inline)) uint32_t find_name(struct name_finder *finder,
                                                                const struct instr_record *records,
                                                                size_t index, size_t count)
{
	const struct name_cache *cache = finder->cache;
	uint64_t ref = records[index].name_ref;
	if (has_ref(cache, finder->next, ref))
		return (uint32_t)finder->next++;
	uint32_t id = (uint32_t)finder->next + 1;
	if (!has_ref(cache, id, ref)) {
		table_prefetch(&cache->id_by_ref,
		               records[MIN(index + PREFETCH_AHEAD / 2, count - 1)].name_ref);
		id = has_ref(cache, finder->resumed, ref) ? (uint32_t)finder->resumed
		                                          : table_get(&cache->id_by_ref, ref);
		if (id == TABLE_ABSENT)
			return id;
		finder->resumed = finder->next;
	}
	finder->next = (size_t)id + 1;
	return id;
}

size_t name_set_resolve(const struct name_set *set, struct instr_record *records, size_t count)
{
	struct name_finder finder = {set->cache};
	size_t done = 0;
	pthread_rwlock_rdlock(&set->cache->lock);
	for (; done < count; done++) {
		uint32_t id = find_name(&finder, records, done, count);
		if (id >= set->num_ids || !(set->bits[id / 64] >> id % 64 & 1))
			break;
		records[done].name = set->cache->names.items[id].text.data;
		records[done].name_size = (uint32_t)set->cache->names.items[id].text.size;
	}
	pthread_rwlock_unlock(&set->cache->lock);
	return done;
}

// Points the records with known names at the cache, and lists the others.
static size_t adopt_known(struct name_cache *cache, struct instr_record *records, size_t count,
                          struct instr_record **others)
{
	struct name_finder finder = {cache};
	size_t num_others = 0;
	pthread_rwlock_rdlock(&cache->lock);
	for (size_t i = 0; i < count; i++) {
		uint32_t id = find_name(&finder, records, i, count);
		if (id != TABLE_ABSENT &&
		    span_equal(cache->names.items[id].text, instr_name(&records[i])))
			records[i].name = cache->names.items[id].text.data;
		else
			others[num_others++] = &records[i];
	}
	pthread_rwlock_unlock(&cache->lock);
	return num_others;
}

const struct instr_record *name_cache_adopt(struct name_cache *cache, struct instr_record *records,
                                            size_t count)
{
	CLEANUP(memory_release)
	struct instr_record **fresh = (struct instr_record **)memory_alloc(count, sizeof *fresh);
	size_t num_fresh = adopt_known(cache, records, count, fresh);
	if (!num_fresh)
		return NULL;
	CLEANUP(memory_release) struct span *names = memory_alloc(num_fresh, sizeof *names);
	CLEANUP(memory_release)
	uint64_t *refs = memory_zeroed(num_fresh + PREFETCH_AHEAD, sizeof *refs);
	for (size_t i = 0; i < num_fresh; i++)
		names[i] = instr_name(fresh[i]);
	md5_names(names, num_fresh, refs);
	for (size_t i = 0; i < num_fresh; i++)
		if (refs[i] != fresh[i]->name_ref)
			return fresh[i];
	pthread_rwlock_wrlock(&cache->lock);
	for (size_t i = 0; i < num_fresh; i++) {
		uint32_t id = intern_name(cache, names[i], refs + i);
		fresh[i]->name = cache->names.items[id].text.data;
		fresh[i]->name_size = (uint32_t)cache->names.items[id].text.size;
	}
	pthread_rwlock_unlock(&cache->lock);
	return NULL;
}
