// mapping_names.c: records hold only the hash of their name. The names lie in chunks, one for each
// translation unit, so objects that link the same code hold the same chunks.
#include "reader/coverage/mapping_internal.h"

#include "hash/md5.h"
#include "reader/instr/instr.h"

#define CHUNKS_PER_TASK 8
#define PREFETCH_AHEAD 8

struct name_chunk {
	uint64_t print;
	size_t rank; // The lowest among the objects that hold it, and that one's path.
	const char *path;
	struct error *fault;
};

// A chunk where it lies.
struct found_chunk {
	struct span bytes;
	struct fingerprint print;
	struct name_chunk *known;
};

struct unpacking {
	struct mapping_names *names;
	VECTOR(struct found_chunk) chunks;
};

static bool find_chunks(struct unpacking *unpacking, struct cursor c)
{
	const char *what = "the function names";
	for (; cursor_left(&c); cursor_skip_zeros(&c)) {
		size_t start = c.pos;
		uint64_t plain_size = cursor_uleb(&c, what), packed_size = cursor_uleb(&c, what);
		if (!cursor_take(&c, packed_size ? packed_size : plain_size, 1, what))
			return false;
		struct span bytes = {(const char *)c.data + start, c.pos - start};
		*vector_push(&unpacking->chunks) =
			(struct found_chunk){bytes, fingerprint_of(bytes.data, bytes.size, 0)};
	}
	return true;
}

static struct name_chunk *intern_chunk(struct mapping_names *names, struct fingerprint print)
{
	struct table_probe probe = table_probe(&names->chunk_index, print.low);
	for (uint32_t id; (id = table_next(&probe)) != TABLE_ABSENT;)
		if (names->chunks.items[id]->print == print.high)
			return names->chunks.items[id];
	table_add(&names->chunk_index, print.low, (uint32_t)names->chunks.count);
	struct name_chunk *chunk = ARENA_ARRAY(&names->arena, struct name_chunk, 1);
	*chunk = (struct name_chunk){print.high, .rank = SIZE_MAX};
	return *vector_push(&names->chunks) = chunk;
}

static void keep_new_chunks(struct unpacking *unpacking, const char *path, size_t rank)
{
	size_t kept = 0;
	os_mutex_lock(&unpacking->names->lock);
	for (size_t i = 0; i < unpacking->chunks.count; i++) {
		struct found_chunk found = unpacking->chunks.items[i];
		found.known = intern_chunk(unpacking->names, found.print);
		if (!found.known->path)
			unpacking->chunks.items[kept++] = found;
		if (rank < found.known->rank) {
			found.known->rank = rank;
			found.known->path = path;
		}
	}
	os_mutex_unlock(&unpacking->names->lock);
	unpacking->chunks.count = kept;
}

static void keep_new_names(struct mapping_names *names, const span_list *found)
{
	CLEANUP(memory_release) uint64_t *refs = memory_alloc(found->count, sizeof *refs);
	md5_names(found->items, found->count, refs);
	os_mutex_lock(&names->lock);
	for (size_t i = 0; i < found->count; i++) {
		uint32_t next = (uint32_t)names->list.count;
		table_prefetch(&names->index, refs[MIN(i + PREFETCH_AHEAD, found->count - 1)]);
		if (table_intern(&names->index, refs[i], next) == next)
			*vector_push(&names->list) =
				arena_copy_span(&names->texts, found->items[i]);
	}
	os_mutex_unlock(&names->lock);
}

static void unpack_chunks(void *shared, size_t begin, size_t end)
{
	const struct unpacking *unpacking = shared;
	struct mapping_names *names = unpacking->names;
	CLEANUP(arena_free) struct arena scratch = {0};
	CLEANUP(vector_free) span_list found = {0};
	for (size_t i = begin; i < end; i++) {
		const struct found_chunk *chunk = &unpacking->chunks.items[i];
		struct error fault = {0};
		if (instr_name_list_read(cursor_over(chunk->bytes, &fault), &scratch, &found))
			continue;
		fault.place = PLACE_NONE; // It was an offset into the chunk.
		os_mutex_lock(&names->lock);
		chunk->known->fault = arena_copy(&names->arena, &fault, 1, sizeof fault);
		os_mutex_unlock(&names->lock);
	}
	keep_new_names(names, &found);
}

void mapping_add_names(struct mapping_set *set, struct cursor c, const char *path, size_t rank)
{
	struct unpacking unpacking = {&set->names};
	if (find_chunks(&unpacking, c)) {
		keep_new_chunks(&unpacking, path, rank);
		pool_for_ranges(set->pool, unpacking.chunks.count, CHUNKS_PER_TASK, unpack_chunks,
		                &unpacking);
	}
	vector_free(&unpacking.chunks);
}

bool mapping_set_name_records(struct mapping_set *set, struct error *err)
{
	const struct mapping_names *names = &set->names;
	for (size_t i = 0; i < set->records.count; i++) {
		uint32_t id = table_get(&names->index, set->records.items[i].name_ref);
		if (id != TABLE_ABSENT)
			set->records.items[i].name = names->list.items[id];
	}
	const struct name_chunk *culprit = NULL;
	for (size_t i = 0; i < names->chunks.count; i++) {
		const struct name_chunk *chunk = names->chunks.items[i];
		if (chunk->fault && (!culprit || chunk->rank < culprit->rank))
			culprit = chunk;
	}
	return !culprit || error_copy(err, culprit->fault) || error_in_file(err, culprit->path);
}

void mapping_names_free(struct mapping_names *names)
{
	arena_free(&names->texts);
	vector_free(&names->list);
	vector_free(&names->chunks);
	table_free(&names->index);
	table_free(&names->chunk_index);
	arena_free(&names->arena);
}
