#include "writer/instr/internal.h"

#include "format/hash_table.h"
#include "model/instr/file.h"

#define GRAIN 16384
#define PIECES_PER_ARRAY_PIECE ((size_t)16)
#define AMONG_ALIASES (UINT64_C(1) << 63)
#define PREFETCH_STEP ((size_t)10)

static size_t uniformity_size(const struct instr_record *record)
{
	const struct instr_uniformity *uniformity =
		record->extras ? record->extras->uniformity : NULL;
	if (!uniformity)
		return 0;
	return uniformity->counters ? divide_up(record->num_counters, 8) : uniformity->size;
}

// What follows the counters of a record without extras: sizes of 0, and an empty value block.
static inline size_t bare_end_size(const struct indexed_version *version)
{
	return 8 * (size_t)(1 + version->has_bitmaps + version->packs_bitmaps);
}

static inline uint64_t record_size(const struct instr_table *table,
                                   const struct instr_record *record)
{
	uint64_t size = 16 + 8 * (uint64_t)record->num_counters, bitmap = instr_bitmap_size(record);
	if (!record->extras)
		return size + bare_end_size(table->version);
	if (table->version->packs_bitmaps)
		size += 16 + bitmap + padding_to_8(bitmap) + uniformity_size(record) +
		        padding_to_8(uniformity_size(record));
	else if (table->version->has_bitmaps)
		size += 8 + 8 * bitmap;
	return size + instr_values_size(record->extras, llvm_value_kinds(table->release));
}

struct measuring {
	struct instr_table *table;
	_Atomic uint64_t size;
};

static void measure_records(void *shared, size_t begin, size_t end)
{
	struct measuring *measuring = shared;
	const struct instr_table *table = measuring->table;
	uint64_t size = 0;
	for (size_t i = begin; i < end; i++) {
		const struct instr_record *record = &table->profile->records[i];
		size += record_size(table, record);
		if (table->order.growths_before[i] != LATER_RECORD)
			size += INDEXED_ENTRY_HEADER + (uint64_t)record->name_size;
	}
	measuring->size += size;
}

bool instr_table_plan(struct instr_table *table, struct error *err)
{
	instr_order_init(&table->order, table->profile, table->release, table->pool);
	if (table->order.has_overfull_bucket)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"more than 65535 names share a bucket, which an indexed file cannot hold");
	struct measuring measuring = {table, table->order.num_used_buckets * sizeof(uint16_t)};
	pool_for_ranges(table->pool, table->profile->num_records, GRAIN, measure_records,
	                &measuring);
	table->entries_size = measuring.size;
	return true;
}

static void put_padded(struct buffer *out, const uint8_t *bytes, size_t size)
{
	buffer_put_u64(out, size);
	buffer_put(out, bytes, size);
	buffer_put_repeated(out, 0, padding_to_8(size));
}

// A block is uniform if nine in ten of its runs were.
static void put_uniformity(struct buffer *out, const struct instr_record *record)
{
	size_t size = uniformity_size(record);
	buffer_put_u64(out, size);
	if (!size)
		return;
	const struct instr_uniformity *uniformity = record->extras->uniformity;
	uint8_t *bits = memset(buffer_extend(out, size), 0xff, size);
	for (size_t i = 0; i < MIN(size, uniformity->size); i++)
		bits[i] = uniformity->bits[i];
	for (size_t i = 0; uniformity->counters && i < record->num_counters; i++)
		if (uniformity->counters[i] < record->counters[i] - record->counters[i] / 10)
			bits[i / 8] &= (uint8_t)~(1 << i % 8);
	buffer_put_repeated(out, 0, padding_to_8(size));
}

static void put_extras(struct buffer *out, const struct instr_table *table,
                       const struct instr_record *record)
{
	size_t bitmap_size = instr_bitmap_size(record);
	if (table->version->packs_bitmaps) {
		put_padded(out, bitmap_size ? record->extras->bitmap : NULL, bitmap_size);
		put_uniformity(out, record);
	} else if (table->version->has_bitmaps) {
		buffer_put_u64(out, bitmap_size);
		for (size_t i = 0; i < bitmap_size; i++)
			buffer_put_u64(out, record->extras->bitmap[i]);
	}
	instr_values_put(out, record->extras, llvm_value_kinds(table->release));
}

static inline void put_record(struct buffer *out, const struct instr_table *table,
                              const struct instr_record *record)
{
	size_t size = record->num_counters * sizeof(uint64_t),
	       end_size = bare_end_size(table->version);
	char *head = buffer_extend(out, 16 + size + end_size), *end = head + 16 + size;
	store_u64(head, record->hash, HOST_IS_BIG_ENDIAN);
	store_u64(head + 8, record->num_counters, HOST_IS_BIG_ENDIAN);
	if (!HOST_IS_BIG_ENDIAN)
		memcpy(head + 16, record->counters, size);
	for (size_t i = 0; HOST_IS_BIG_ENDIAN && i < record->num_counters; i++)
		store_u64(head + 16 + 8 * i, record->counters[i], true);
	if (record->extras) {
		out->size -= end_size;
		put_extras(out, table, record);
		return;
	}
	for (; end_size > 8; end_size -= 8, end += 8)
		store_u64(end, 0, false);
	store_u64(end, 8, HOST_IS_BIG_ENDIAN);
}

static void put_aliases(struct buffer *out, const struct instr_table *table,
                        struct instr_record record)
{
	const uint64_t step = UINT64_C(1) << INSTR_NARROW_HASH_BITS;
	if (instr_hash_sort(record.hash) != HASH_NARROW)
		return;
	while ((record.hash += step) >= step)
		put_record(out, table, &record);
}

static void put_entry(struct buffer *out, const struct instr_table *table,
                      const struct table_entry *entry, bool with_aliases)
{
	const struct instr_record *records = table->profile->records;
	char *header = buffer_extend(out, INDEXED_ENTRY_HEADER + entry->name.size);
	size_t size_at = (size_t)(header - out->data) + 16, data_at = out->size;
	store_u64(header, records[entry->records->index].name_ref, HOST_IS_BIG_ENDIAN);
	store_u64(header + 8, entry->name.size, HOST_IS_BIG_ENDIAN);
	memcpy(header + INDEXED_ENTRY_HEADER, entry->name.data, entry->name.size);
	for (size_t i = 0; i < entry->num_records; i++)
		put_record(out, table, &records[entry->records[i].index]);
	for (size_t i = 0; with_aliases && i < entry->num_records; i++)
		put_aliases(out, table, records[entry->records[i].index]);
	buffer_patch_u64(out, size_at, out->size - data_at);
}

static void put_bucket(struct buffer *out, const struct instr_table *table,
                       const entry_list *entries, bool with_aliases)
{
	buffer_put_u16(out, (uint16_t)entries->count);
	for (size_t i = 0; i < entries->count; i++)
		put_entry(out, table, &entries->items[i], with_aliases);
}

static bool has_aliases(const struct instr_table *table, size_t begin, size_t end)
{
	for (size_t i = begin; table->with_aliases && i < end; i++)
		if (instr_hash_sort(table->profile->records[table->order.items[i].index].hash) ==
		    HASH_NARROW)
			return true;
	return false;
}

// The records come in hash order, so each pointer that leads to one is a cache miss. Each step
// follows the pointers that the step before has fetched.
static void prefetch_records(const struct instr_order *order, size_t at, size_t limit)
{
	const struct instr_record *records = order->records;
	uint32_t far = order->items[MIN(at + 4 * PREFETCH_STEP, limit - 1)].index;
	prefetch(&records[far].name_ref);
	prefetch(&records[far].num_counters);
	prefetch(&order->growths_before[far]);
	const struct instr_record *near =
		&records[order->items[MIN(at + 2 * PREFETCH_STEP, limit - 1)].index];
	prefetch(near->name);
	prefetch(near->name + near->name_size / 2);
	prefetch(near->name + near->name_size);
	prefetch(near->counters);
	prefetch(near->counters + near->num_counters);
	prefetch(near->extras);
	const struct instr_extras *extras =
		records[order->items[MIN(at + PREFETCH_STEP, limit - 1)].index].extras;
	if (extras && extras->sites)
		prefetch(extras->sites);
}

struct written_piece {
	uint64_t size, offset, aliases_offset; // The offsets are in the file.
	struct buffer aliases;
};

struct writing {
	const struct instr_table *table;
	struct written_piece *pieces;
	// For each item that starts a bucket: where that is in its piece, or AMONG_ALIASES of the
	// piece.
	uint64_t *offsets;
};

static void put_entries(void *shared, size_t index, struct buffer *out)
{
	const struct writing *writing = shared;
	const struct instr_table *table = writing->table;
	struct written_piece *piece = &writing->pieces[index];
	CLEANUP(vector_free) entry_list entries = {0};
	size_t limit = table->order.piece_starts[index + 1];
	for (size_t begin = table->order.piece_starts[index], end; begin < limit; begin = end) {
		end = instr_order_entries(&table->order, begin, limit, &entries);
		for (size_t i = begin; i < end; i++)
			prefetch_records(&table->order, i, limit);
		writing->offsets[begin] = out->size;
		put_bucket(out, table, &entries, false);
		if (has_aliases(table, begin, end)) {
			writing->offsets[begin] = AMONG_ALIASES | piece->aliases.size;
			put_bucket(&piece->aliases, table, &entries, true);
		}
	}
	piece->size = out->size;
}

static void put_bucket_offsets(void *shared, size_t index, struct buffer *out)
{
	const struct writing *writing = shared;
	const struct instr_order *order = &writing->table->order;
	size_t each = order->num_buckets / order->num_pieces,
	       first = index * PIECES_PER_ARRAY_PIECE;
	size_t count = MIN(PIECES_PER_ARRAY_PIECE, order->num_pieces - first);
	buffer_put_repeated(out, 0, 8 * each * count);
	for (size_t piece = first; piece < first + count; piece++) {
		for (size_t i = order->piece_starts[piece]; i < order->piece_starts[piece + 1];
		     i++) {
			size_t bucket = instr_order_bucket(order, i);
			if (i && bucket == instr_order_bucket(order, i - 1))
				continue;
			uint64_t offset = writing->offsets[i];
			offset += offset & AMONG_ALIASES
			                  ? writing->pieces[piece].aliases_offset - AMONG_ALIASES
			                  : writing->pieces[piece].offset;
			buffer_patch_u64(out, 8 * (bucket - first * each), offset);
		}
	}
}

void instr_table_write(const struct instr_table *table, struct buffer *tail, struct output *out)
{
	const struct instr_order *order = &table->order;
	CLEANUP(memory_release)
	struct written_piece *pieces = memory_zeroed(order->num_pieces, sizeof *pieces);
	CLEANUP(memory_release)
	uint64_t *offsets = memory_alloc(table->profile->num_records, sizeof *offsets);
	struct writing writing = {table, pieces, offsets};
	uint64_t offset = output_position(out);
	output_pieces(out, table->pool, order->num_pieces, put_entries, &writing);

	buffer_put_repeated(&out->pending, 0, padding_to_8(output_position(out)));
	uint64_t tail_offset = output_position(out) + instr_table_array_size(table);
	for (struct written_piece *piece = pieces; piece < pieces + order->num_pieces; piece++) {
		piece->offset = offset;
		offset += piece->size;
		piece->aliases_offset = tail_offset + tail->size;
		buffer_put_span(tail, buffer_span(&piece->aliases));
		buffer_free(&piece->aliases);
	}
	buffer_put_u64(&out->pending, order->num_buckets);
	buffer_put_u64(&out->pending, order->num_names);
	output_pieces(out, table->pool, divide_up(order->num_pieces, PIECES_PER_ARRAY_PIECE),
	              put_bucket_offsets, &writing);
}
