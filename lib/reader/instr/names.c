#include "reader/instr/internal.h"

#include "format/instr/instr.h"
#include "hash/md5.h"
#include "io/compress.h"

#define GROUP_BYTES (192 * KIB) // The inflated names of one task stay in a core's cache.
#define RECALL_GRAIN 512
#define PREFETCH_DISTANCE (4 * KIB)
// Chunks are remembered only while they cost less than this plus an eighth of the names.
#define CHUNK_ALLOWANCE (2 * MIB)

// Some bits of one word of a name set.
struct mark {
	uint32_t word, bits;
};

// The names of a chunk.
struct marks {
	const struct mark *items;
	size_t count;
};

struct known_chunk {
	uint64_t fingerprint_high;
	struct marks marks;
};

struct chunk {
	struct span payload;
	size_t offset, plain_size;
	bool packed;
	struct fingerprint fingerprint;
	struct marks marks; // Their items are NULL until the names are in the dictionary.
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

void known_chunks_free(struct known_chunks *known)
{
	table_free(&known->by_fingerprint);
	vector_free(&known->list);
	arena_free(&known->arena);
}

struct list_reading {
	struct instr_reader *reader;
	struct arena *arena; // Tasks use it only under the lock of the known chunks.
	VECTOR(struct chunk) chunks;
	VECTOR(size_t) group_ends; // The chunks that one task unpacks.
};

static void recall_chunks(void *shared, size_t begin, size_t end)
{
	struct list_reading *reading = shared;
	struct known_chunks *known = &reading->reader->chunks;
	struct chunk *chunks = reading->chunks.items;
	for (size_t i = begin; i < end; i++) {
		chunks[i].fingerprint =
			fingerprint_of(chunks[i].payload.data, chunks[i].payload.size, 0);
		chunks[i].fingerprint.high += 2 * (uint64_t)chunks[i].plain_size + chunks[i].packed;
	}
	os_mutex_lock(&known->lock);
	for (size_t i = begin; i < end; i++) {
		uint32_t index = table_get(&known->by_fingerprint, chunks[i].fingerprint.low);
		if (index != TABLE_ABSENT &&
		    known->list.items[index].fingerprint_high == chunks[i].fingerprint.high)
			chunks[i].marks = known->list.items[index].marks;
	}
	os_mutex_unlock(&known->lock);
}

// Ids mostly ascend, so one mark covers many. Gives the number of marks.
static size_t list_marks(const uint32_t *ids, size_t count, struct mark *marks)
{
	size_t num_marks = 0;
	for (size_t i = 0; i < count;) {
		struct mark mark = {ids[i] / 32};
		for (; i < count && ids[i] / 32 == mark.word; i++)
			mark.bits |= UINT32_C(1) << ids[i] % 32;
		marks[num_marks++] = mark;
	}
	return num_marks;
}

static void keep_marks(struct list_reading *reading, struct chunk *chunk, struct marks marks,
                       size_t allowance)
{
	struct known_chunks *known = &reading->reader->chunks;
	os_mutex_lock(&known->lock);
	uint32_t index = (uint32_t)known->list.count;
	bool remembers =
		known->arena.size + index * sizeof(struct known_chunk) < allowance &&
		table_intern(&known->by_fingerprint, chunk->fingerprint.low, index) == index;
	marks.items = arena_copy(remembers ? &known->arena : reading->arena, marks.items,
	                         marks.count, sizeof *marks.items);
	if (remembers)
		*vector_push(&known->list) = (struct known_chunk){chunk->fingerprint.high, marks};
	os_mutex_unlock(&known->lock);
	chunk->marks = marks;
}

// names are those of the new chunks among begin to end.
static void learn_names(struct list_reading *reading, struct chunk *begin, struct chunk *end,
                        const span_list *names)
{
	struct instr_dictionary *dictionary = &reading->reader->dictionary;
	CLEANUP(memory_release) uint64_t *refs = memory_alloc(names->count, sizeof *refs);
	CLEANUP(memory_release) uint32_t *ids = memory_alloc(names->count, sizeof *ids);
	CLEANUP(memory_release) struct mark *marks = memory_alloc(names->count, sizeof *marks);
	md5_names(names->items, names->count, refs);
	dictionary_enter(dictionary);
	dictionary_add_names(dictionary, names->items, refs, names->count, ids);
	dictionary_leave(dictionary);
	size_t allowance = CHUNK_ALLOWANCE + dictionary_size(dictionary).text_bytes / 8, done = 0;
	for (struct chunk *chunk = begin; chunk < end; done += chunk++->num_names)
		if (!chunk->marks.items)
			keep_marks(reading, chunk,
			           (struct marks){marks,
			                          list_marks(ids + done, chunk->num_names, marks)},
			           allowance);
}

static void learn_group(void *shared, size_t group)
{
	struct list_reading *reading = shared;
	struct chunk *begin =
		reading->chunks.items + (group ? reading->group_ends.items[group - 1] : 0);
	struct chunk *end = reading->chunks.items + reading->group_ends.items[group];
	size_t size = 0;
	for (const struct chunk *chunk = begin; chunk < end; chunk++)
		size += chunk->marks.items ? 0 : chunk->plain_size;
	CLEANUP(memory_release) char *room = memory_alloc(size, 1);
	CLEANUP(inflater_free) struct inflater inflater = {0};
	CLEANUP(vector_free) span_list names = {0};
	vector_reserve(&names, MIN(size, GROUP_BYTES) / 64);
	char *free_room = room;
	for (struct chunk *chunk = begin; chunk < end; chunk++) {
		if (chunk->marks.items)
			continue;
		unpack_chunk(chunk, &inflater, free_room, &names);
		free_room += chunk->plain_size;
		if (chunk->fault)
			return;
	}
	learn_names(reading, begin, end, &names);
}

static void learn_chunks(struct list_reading *reading)
{
	size_t size = 0;
	bool has_new = false;
	for (size_t i = 0; i < reading->chunks.count; i++) {
		const struct chunk *chunk = &reading->chunks.items[i];
		has_new |= !chunk->marks.items;
		size += chunk->marks.items ? 0 : chunk->plain_size;
		if (has_new && (size >= GROUP_BYTES || i + 1 == reading->chunks.count)) {
			*vector_push(&reading->group_ends) = i + 1;
			size = 0;
			has_new = false;
		}
	}
	pool_for(reading->reader->options.pool, reading->group_ends.count, learn_group, reading);
}

static bool mark_names(struct name_set *set, const struct list_reading *reading, struct error *err)
{
	set->size = dictionary_size(&reading->reader->dictionary).names;
	set->words = ARENA_ZEROED(reading->arena, uint32_t, divide_up(set->size, 32));
	for (size_t i = 0; i < reading->chunks.count; i++) {
		const struct chunk *chunk = &reading->chunks.items[i];
		if (chunk->fault)
			return error_at_offset(err, chunk->offset, "%s", chunk->fault);
		prefetch(reading->chunks.items[MIN(i + 4, reading->chunks.count - 1)].marks.items);
		for (size_t k = 0; k < chunk->marks.count; k++)
			set->words[chunk->marks.items[k].word] |= chunk->marks.items[k].bits;
	}
	return true;
}

bool name_set_read(struct name_set *set, struct instr_reader *reader, struct cursor list,
                   struct arena *arena)
{
	struct list_reading reading = {reader, arena};
	size_t prefetched = list.pos;
	for (struct chunk chunk; cursor_left(&list) && take_chunk(&list, &chunk);) {
		*vector_push(&reading.chunks) = chunk;
		// Each chunk gives the place of the next, so without this they would arrive one by
		// one.
		for (prefetched = MAX(prefetched, list.pos);
		     prefetched < MIN(list.pos + PREFETCH_DISTANCE, list.size);
		     prefetched += CACHE_LINE)
			prefetch(list.data + prefetched);
	}
	if (cursor_ok(&list)) {
		pool_for_ranges(reader->options.pool, reading.chunks.count, RECALL_GRAIN,
		                recall_chunks, &reading);
		learn_chunks(&reading);
		mark_names(set, &reading, list.err);
	}
	vector_free(&reading.chunks);
	vector_free(&reading.group_ends);
	return cursor_ok(&list);
}
