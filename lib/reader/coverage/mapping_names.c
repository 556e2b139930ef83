// mapping_names.c: records hold only the hash of their name. The names lie in chunks, one for each
// translation unit, so objects that link the same code hold the same chunks.
#include "reader/coverage/mapping_internal.h"

#include "hash/md5.h"
#include "reader/instr/instr.h"

#define CHUNKS_PER_TASK 8

struct found_chunk {
	struct span bytes;
	struct fingerprint print;
};

static struct name_chunk *intern_chunk(struct mapping_set *set, const struct found_chunk *found)
{
	struct table_probe probe = table_probe(&set->chunk_index, found->print.low);
	for (uint32_t id; (id = table_next(&probe)) != TABLE_ABSENT;)
		if (set->chunks.items[id].print == found->print.high)
			return &set->chunks.items[id];
	table_add(&set->chunk_index, found->print.low, (uint32_t)set->chunks.count);
	struct name_chunk *chunk = vector_push(&set->chunks);
	*chunk = (struct name_chunk){arena_copy_span(&set->arena, found->bytes), found->print.high,
	                             .rank = SIZE_MAX};
	return chunk;
}

bool mapping_add_names(struct mapping_set *set, struct cursor c, const char *path, size_t rank)
{
	const char *what = "the function names";
	CLEANUP(vector_free) VECTOR(struct found_chunk) found = {0};
	for (; cursor_left(&c); cursor_skip_zeros(&c)) {
		size_t start = c.pos;
		uint64_t plain_size = cursor_uleb(&c, what), packed_size = cursor_uleb(&c, what);
		if (!cursor_take(&c, packed_size ? packed_size : plain_size, 1, what))
			return false;
		struct span bytes = {(const char *)c.data + start, c.pos - start};
		*vector_push(&found) =
			(struct found_chunk){bytes, fingerprint_of(bytes.data, bytes.size, 0)};
	}
	os_mutex_lock(&set->lock);
	for (size_t i = 0; i < found.count; i++) {
		struct name_chunk *chunk = intern_chunk(set, &found.items[i]);
		if (rank < chunk->rank) {
			chunk->rank = rank;
			chunk->path = path;
		}
	}
	os_mutex_unlock(&set->lock);
	return true;
}

struct naming {
	struct mapping_set *set;
	size_t faulty_rank;
	struct error fault;
};

static void note_fault(struct naming *naming, const struct name_chunk *chunk,
                       const struct error *fault)
{
	os_mutex_lock(&naming->set->lock);
	if (chunk->rank < naming->faulty_rank) {
		naming->faulty_rank = chunk->rank;
		naming->fault = *fault;
		naming->fault.place = PLACE_NONE; // It was an offset into the copy.
		naming->fault.path = chunk->path;
	}
	os_mutex_unlock(&naming->set->lock);
}

static void read_chunks(void *shared, size_t begin, size_t end)
{
	struct naming *naming = shared;
	struct mapping_set *set = naming->set;
	CLEANUP(arena_free) struct arena scratch = {0};
	CLEANUP(vector_free) span_list names = {0};
	for (size_t i = begin; i < end; i++) {
		const struct name_chunk *chunk = &set->chunks.items[i];
		struct error fault = {0};
		if (!instr_name_list_read(cursor_over(chunk->bytes, &fault), &scratch, &names))
			note_fault(naming, chunk, &fault);
	}
	uint64_t *refs = ARENA_ARRAY(&scratch, uint64_t, names.count);
	md5_names(names.items, names.count, refs);
	uint32_t *ids = ARENA_ARRAY(&scratch, uint32_t, names.count);
	for (size_t i = 0; i < names.count; i++)
		ids[i] = table_get(&set->name_index, refs[i]);
	os_mutex_lock(&set->lock);
	for (size_t i = 0; i < names.count; i++)
		if (ids[i] != TABLE_ABSENT && !set->records.items[ids[i]].name.size)
			set->records.items[ids[i]].name =
				arena_copy_span(&set->names, names.items[i]);
	os_mutex_unlock(&set->lock);
}

bool mapping_set_name_records(struct mapping_set *set, struct pool *pool, struct error *err)
{
	struct naming naming = {.set = set, .faulty_rank = SIZE_MAX};
	struct mapping_record *records = set->records.items;
	pool_for_ranges(pool, set->chunks.count, CHUNKS_PER_TASK, read_chunks, &naming);
	for (size_t i = 0; i < set->records.count; i++)
		records[i].name = records[set->keys.items[i].first_of_name].name;
	return !naming.fault.code || error_copy(err, &naming.fault);
}
