#include "writer/instr/internal.h"

#include "format/hash_table.h"
#include "model/instr/file.h"
#include <stdatomic.h>
#include <stdlib.h>

#define GRAIN 16384
#define PIECE_NAMES ((size_t)1024)
#define PREFETCH_STEP ((size_t)6)

static size_t uniformity_size(const struct instr_record *record)
{
	const struct instr_uniformity *uniformity =
		record->extras ? record->extras->uniformity : NULL;
	if (!uniformity)
		return 0;
	return uniformity->counters ? divide_up(record->num_counters, 8) : uniformity->size;
}

static uint64_t record_size(const struct instr_table *table, const struct instr_record *record)
{
	uint64_t size = 16 + 8 * (uint64_t)record->num_counters, bitmap = instr_bitmap_size(record);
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
	uint64_t size = 0;
	for (size_t i = begin; i < end; i++)
		size += record_size(measuring->table, &measuring->table->profile->records[i]);
	measuring->size += size;
}

static void measure_names(void *shared, size_t begin, size_t end)
{
	struct measuring *measuring = shared;
	const struct instr_table *table = measuring->table;
	uint64_t size = 0;
	for (size_t i = begin; i < end; i++) {
		const struct instr_record *record = &table->profile->records[table->order[i]];
		table->buckets[i] = (uint32_t)(record->name_ref & (table->num_buckets - 1));
		size += INDEXED_ENTRY_HEADER + (uint64_t)record->name_size;
	}
	measuring->size += size;
}

bool instr_table_plan(struct instr_table *table, struct error *err)
{
	instr_names_index(&table->names, table->profile);
	table_free(&table->names.first_by_ref); // Its memory is better used for sorting.
	size_t count = table->names.count;
	table->order = instr_order_names(table->profile, &table->names, table->pool);
	table->num_buckets = hash_table_buckets(count);
	table->buckets = memory_alloc(count, sizeof *table->buckets);
	struct measuring measuring = {table, 0};
	pool_for_ranges(table->pool, table->profile->num_records, GRAIN, measure_records,
	                &measuring);
	pool_for_ranges(table->pool, count, GRAIN, measure_names, &measuring);
	uint64_t size = measuring.size;
	for (size_t i = 0; i < count; i++) {
		size += !i || table->buckets[i] != table->buckets[i - 1] ? sizeof(uint16_t) : 0;
		if (i >= UINT16_MAX && table->buckets[i] == table->buckets[i - UINT16_MAX])
			return error_set(err, ERROR_UNSUPPORTED,
			                 "more than 65535 names share a bucket, which an indexed "
			                 "file cannot hold");
	}
	table->entries_size = size;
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

static void put_record(struct buffer *out, const struct instr_table *table,
                       const struct instr_record *record)
{
	buffer_put_u64(out, record->hash);
	buffer_put_u64(out, record->num_counters);
	if (!HOST_IS_BIG_ENDIAN)
		buffer_put(out, record->counters, record->num_counters * sizeof(uint64_t));
	for (size_t i = 0; HOST_IS_BIG_ENDIAN && i < record->num_counters; i++)
		buffer_put_u64(out, record->counters[i]);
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

static void put_aliases(struct buffer *out, const struct instr_table *table,
                        struct instr_record record)
{
	const uint64_t step = UINT64_C(1) << INSTR_NARROW_HASH_BITS;
	if (instr_hash_sort(record.hash) != HASH_NARROW)
		return;
	while ((record.hash += step) >= step)
		put_record(out, table, &record);
}

static void put_entry(struct buffer *out, const struct instr_table *table, uint32_t first,
                      bool with_aliases, record_order *order)
{
	const struct instr_record *records = table->profile->records;
	buffer_put_u64(out, records[first].name_ref);
	buffer_put_u64(out, records[first].name_size);
	size_t size_at = out->size;
	buffer_put_u64(out, 0);
	buffer_put_span(out, instr_name(&records[first]));
	size_t data_at = out->size;
	instr_order_records(&table->names, first, table->release, order);
	for (size_t i = 0; i < order->count; i++)
		put_record(out, table, &records[order->items[i]]);
	for (size_t i = 0; with_aliases && i < order->count; i++)
		put_aliases(out, table, records[order->items[i]]);
	buffer_patch_u64(out, size_at, out->size - data_at);
}

// The entries come in hash order, so each pointer that leads to one is a cache miss.
static void prefetch_entries(const struct instr_table *table, size_t at)
{
	if (at + 3 * PREFETCH_STEP >= table->names.count)
		return;
	const struct instr_record *records = table->profile->records;
	uint32_t far = table->order[at + 3 * PREFETCH_STEP];
	prefetch(&records[far].name_ref);
	prefetch(&records[far].num_counters);
	prefetch(&table->names.next[far]);
	const struct instr_record *near = &records[table->order[at + 2 * PREFETCH_STEP]];
	prefetch(near->name);
	prefetch(near->name + near->name_size / 2);
	prefetch(near->name + near->name_size);
	prefetch(near->counters);
	prefetch(near->counters + near->num_counters);
	prefetch(near->extras);
	const struct instr_extras *extras = records[table->order[at + PREFETCH_STEP]].extras;
	if (extras)
		prefetch(extras->sites);
}

struct writing {
	const struct instr_table *table;
	uint64_t *offsets; // Of each entry's bucket within its piece, if the entry starts one.
	uint64_t *piece_sizes;
};

static bool starts_bucket(const struct instr_table *table, size_t at)
{
	return !at || table->buckets[at] != table->buckets[at - 1];
}

static uint16_t bucket_size(const struct instr_table *table, size_t start)
{
	size_t end = start + 1;
	while (end < table->names.count && !starts_bucket(table, end))
		end++;
	return (uint16_t)(end - start);
}

// Puts a copy of the bucket that starts there, if any of its records has aliases.
static bool put_aliased_bucket(struct buffer *out, const struct instr_table *table, size_t start)
{
	uint16_t size = bucket_size(table, start);
	bool has_aliases = false;
	for (size_t at = start; at < start + size; at++) {
		uint32_t record = table->order[at];
		do
			has_aliases |= instr_hash_sort(table->profile->records[record].hash) ==
			               HASH_NARROW;
		while ((record = table->names.next[record]));
	}
	if (!has_aliases)
		return false;
	CLEANUP(vector_free) record_order order = {0};
	buffer_put_u16(out, size);
	for (size_t at = start; at < start + size; at++)
		put_entry(out, table, table->order[at], true, &order);
	return true;
}

static void fill_piece(void *shared, size_t index, struct buffer *piece)
{
	const struct writing *writing = shared;
	const struct instr_table *table = writing->table;
	size_t count = table->names.count;
	CLEANUP(vector_free) record_order order = {0};
	for (size_t at = index * PIECE_NAMES; at < MIN((index + 1) * PIECE_NAMES, count); at++) {
		prefetch_entries(table, at);
		if (starts_bucket(table, at)) {
			writing->offsets[at] = piece->size;
			buffer_put_u16(piece, bucket_size(table, at));
		}
		put_entry(piece, table, table->order[at], false, &order);
	}
	writing->piece_sizes[index] = piece->size;
}

void instr_table_write(const struct instr_table *table, struct buffer *tail, struct output *out)
{
	size_t count = table->names.count, num_pieces = divide_up(count, PIECE_NAMES);
	CLEANUP(memory_release) uint64_t *offsets = memory_alloc(count, sizeof *offsets);
	CLEANUP(memory_release)
	uint64_t *piece_sizes = memory_alloc(num_pieces, sizeof *piece_sizes);
	uint64_t piece_offset = output_position(out);
	output_pieces(out, table->pool, num_pieces, fill_piece,
	              &(struct writing){table, offsets, piece_sizes});

	buffer_put_repeated(&out->pending, 0, padding_to_8(output_position(out)));
	uint64_t tail_offset = output_position(out) + instr_table_array_size(table);
	buffer_put_u64(&out->pending, table->num_buckets);
	buffer_put_u64(&out->pending, count);
	size_t bucket = 0;
	for (size_t at = 0; at < count; at++) {
		if (at && at % PIECE_NAMES == 0) {
			piece_offset += piece_sizes[at / PIECE_NAMES - 1];
			output_drain(out);
		}
		if (!starts_bucket(table, at))
			continue;
		uint64_t offset = tail_offset + tail->size;
		if (!table->with_aliases || !put_aliased_bucket(tail, table, at))
			offset = piece_offset + offsets[at];
		for (; bucket <= table->buckets[at]; bucket++)
			buffer_put_u64(&out->pending, bucket == table->buckets[at] ? offset : 0);
	}
	buffer_put_repeated(&out->pending, 0, 8 * (table->num_buckets - bucket));
}

void instr_table_free(struct instr_table *table)
{
	instr_names_free(&table->names);
	memory_free(table->order);
	memory_free(table->buckets);
}
