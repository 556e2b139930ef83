#include "reader/instr/internal.h"

#include "hash/md5.h"
#include "model/instr/names.h"
#include <inttypes.h>

#define SEGMENT_BYTES (256 * KIB)
// Giving pages back costs less in runs of megabytes. The threads share this many, to bound memory.
#define SEGMENTS_AT_A_TIME ((size_t)16)
#define PREFETCH_LINES ((size_t)6)
#define BUCKET_BLOCK ((size_t)256)
#define COUNTER_BLOCK ((size_t)16)
#define PREFETCH_DISTANCE (2 * KIB)

struct offsets {
	uint64_t buckets, binary_ids, traces, vtable_names;
};

static bool read_header(struct cursor *c, struct indexed_table *table, struct instr_file *file,
                        struct offsets *offsets)
{
	cursor_u64(c, "the header");
	uint64_t word = cursor_u64(c, "the header");
	const struct indexed_version *version = table->version =
		indexed_version(word & ~INSTR_ALL_FLAGS);
	if (!version)
		return error_set(c->err, ERROR_UNSUPPORTED,
		                 "indexed version %" PRIu64
		                 " is unknown; this proftool reads 1 to %d",
		                 word & ~INSTR_ALL_FLAGS, INDEXED_NEWEST);
	file->version = version->number;
	file->wanted_version = MAX(version->number, INDEXED_OLDEST_WRITTEN);
	file->profile.flags = word & INSTR_ALL_FLAGS & ~(INSTR_CORRELATED | INSTR_MEMPROF);
	cursor_u64(c, "the header");
	uint64_t hash_type = cursor_u64(c, "the header");
	if (hash_type)
		return error_at_offset(c->err, c->pos - 8, "hash type %" PRIu64 " is unknown",
		                       hash_type);
	offsets->buckets = cursor_u64(c, "the header");
	uint64_t memprof = version->has_memprof ? cursor_u64(c, "the header") : 0;
	file->memprof_offset = word & INSTR_MEMPROF ? memprof : 0;
	offsets->binary_ids = version->has_binary_ids ? cursor_u64(c, "the header") : 0;
	offsets->traces = version->has_traces ? cursor_u64(c, "the header") : 0;
	offsets->vtable_names = version->has_vtable_names ? cursor_u64(c, "the header") : 0;
	return cursor_ok(c);
}

// The stored summary is never used: show and merge compute their own.
static void skip_summary(struct cursor *c)
{
	uint64_t fields = cursor_u64(c, "the summary"), cutoffs = cursor_u64(c, "the summary");
	cursor_take(c, fields, 8, "the summary");
	cursor_take(c, cutoffs, 24, "the summary");
}

// The array names a copy of a bucket that holds aliases. That copy lies past the array.
static bool is_aliased(const struct indexed_table *table, uint64_t offset)
{
	return offset >= (uint64_t)(table->buckets - (const uint8_t *)table->bytes.data) +
	                         8 * (uint64_t)table->num_buckets;
}

// A segment starts where its first used bucket does. The segments check these offsets.
static bool cut_segments(struct indexed_table *table, size_t begin, size_t end, struct arena *arena,
                         struct error *err)
{
	table->num_segments = 1;
	while (table->num_segments < table->num_buckets &&
	       (end - begin) / table->num_segments > SEGMENT_BYTES)
		table->num_segments *= 2;
	size_t each = table->num_buckets / table->num_segments;
	table->starts = ARENA_ARRAY(arena, size_t, table->num_segments + 1);
	table->starts[0] = begin;
	table->starts[table->num_segments] = end;
	for (size_t segment = table->num_segments - 1; segment; segment--) {
		uint64_t start = 0;
		for (size_t bucket = segment * each; !start && bucket < (segment + 1) * each;
		     bucket++)
			start = load_u64(table->buckets + 8 * bucket, HOST_IS_BIG_ENDIAN);
		if (is_aliased(table, start)) { // Only a walk from the start finds its entries.
			table->num_segments = 1;
			table->starts[1] = end;
			break;
		}
		if (start && (start < begin || start > table->starts[segment + 1]))
			return error_at_offset(err, end, "the bucket array is damaged");
		table->starts[segment] = start ? (size_t)start : table->starts[segment + 1];
	}
	return true;
}

static bool read_buckets(struct cursor *c, uint64_t offset, struct arena *arena,
                         struct indexed_table *table)
{
	size_t begin = c->pos;
	if (!cursor_seek(c, offset, "the bucket array"))
		return false;
	uint64_t num_buckets = cursor_u64(c, "the bucket array");
	table->num_entries = cursor_u64(c, "the bucket array");
	table->buckets = cursor_take(c, num_buckets, 8, "the bucket array");
	if (!table->buckets || offset < begin || !num_buckets || num_buckets & (num_buckets - 1))
		return error_at_offset(c->err, offset, "the bucket array is damaged");
	table->num_buckets = (size_t)num_buckets;
	return cut_segments(table, begin, (size_t)offset, arena, c->err);
}

static struct cursor sized_section(struct cursor *c, uint64_t offset, const char *what)
{
	cursor_seek(c, offset, what);
	uint64_t size = cursor_u64(c, what);
	struct cursor section = cursor_section(c, size, what);
	cursor_take(c, padding_to_8(size), 1, what);
	return section;
}

static uint64_t *copy_words(const uint8_t *bytes, size_t count, struct arena *arena)
{
	uint64_t *words = ARENA_ARRAY(arena, uint64_t, count);
	for (size_t i = 0; i < count; i++)
		words[i] = load_u64(bytes + 8 * i, HOST_IS_BIG_ENDIAN);
	return words;
}

static void read_traces(struct cursor *c, uint64_t offset, struct arena *arena,
                        struct instr_profile *profile)
{
	cursor_seek(c, offset, "the traces");
	uint64_t count = cursor_u64(c, "the traces");
	profile->traces_seen = cursor_u64(c, "the traces");
	VECTOR(struct instr_trace) traces = {0};
	for (uint64_t i = 0; i < count && cursor_ok(c); i++) {
		uint64_t weight = cursor_u64(c, "a trace"), length = cursor_u64(c, "a trace");
		const uint8_t *bytes = cursor_take(c, length, 8, "a trace");
		if (bytes)
			*vector_push(&traces) = (struct instr_trace){
				weight, copy_words(bytes, (size_t)length, arena), (size_t)length};
	}
	ARENA_TAKE(arena, &traces, &profile->traces, &profile->num_traces);
}

bool instr_indexed_open(struct span bytes, struct arena *arena, struct indexed_table *table,
                        struct instr_file *file, struct error *err)
{
	*table = (struct indexed_table){.bytes = bytes};
	*file = (struct instr_file){.encoding = INSTR_INDEXED};
	struct instr_profile *profile = &file->profile;
	struct cursor c = cursor_over(bytes, err);
	struct offsets offsets = {0};
	if (!read_header(&c, table, file, &offsets) || !table->version)
		return false;
	if (table->version->has_summary)
		skip_summary(&c);
	if (table->version->has_summary && profile->flags & INSTR_CONTEXT_SENSITIVE)
		skip_summary(&c);
	if (!read_buckets(&c, offsets.buckets, arena, table))
		return false;
	span_list ids = {0}, vtable_names = {0};
	if (table->version->has_binary_ids)
		instr_binary_ids_read(sized_section(&c, offsets.binary_ids, "the binary ids"),
		                      &ids);
	if (table->version->has_vtable_names)
		instr_name_list_read(sized_section(&c, offsets.vtable_names, "the vtable names"),
		                     arena, &vtable_names);
	if (table->version->has_traces && profile->flags & INSTR_TEMPORAL)
		read_traces(&c, offsets.traces, arena, profile);
	ARENA_TAKE(arena, &ids, &profile->binary_ids, &profile->num_binary_ids);
	ARENA_TAKE(arena, &vtable_names, &profile->vtable_names, &profile->num_vtable_names);
	return cursor_ok(&c);
}

struct segment_reading {
	const struct indexed_table *table;
	const struct indexed_version *version;
	struct indexed_segment *segment;
	size_t capacity; // Of the segment's records.
};

static uint8_t *take_padded_bytes(struct cursor *c, uint32_t *size)
{
	uint64_t count = cursor_u64(c, "a record");
	const uint8_t *bytes = cursor_take(c, count, 1, "a record");
	cursor_take(c, padding_to_8(count), 1, "a record");
	*size = bytes ? (uint32_t)count : 0;
	return (uint8_t *)bytes;
}

static void read_packed_bitmaps(struct cursor *c, struct arena *arena, struct instr_extras *extras)
{
	struct instr_uniformity uniformity = {0};
	extras->bitmap = take_padded_bytes(c, &extras->bitmap_size);
	uniformity.bits = take_padded_bytes(c, &uniformity.size);
	if (uniformity.size)
		extras->uniformity = arena_copy(arena, &uniformity, 1, sizeof uniformity);
}

static void read_wide_bitmap(struct cursor *c, struct arena *arena, struct instr_extras *extras)
{
	uint64_t count = cursor_u64(c, "a record");
	const uint8_t *words = cursor_take(c, count, 8, "a record");
	if (!words || !count)
		return;
	extras->bitmap_size = (uint32_t)count;
	extras->bitmap = ARENA_ARRAY(arena, uint8_t, extras->bitmap_size);
	for (size_t i = 0; i < extras->bitmap_size; i++)
		extras->bitmap[i] = words[8 * i];
}

static struct instr_extras *read_extras(struct cursor *c, const struct segment_reading *reading)
{
	const struct indexed_version *version = reading->version;
	struct arena *arena = &reading->segment->arena;
	struct instr_extras extras = {0};
	if (version->has_bitmaps)
		(version->packs_bitmaps ? read_packed_bitmaps : read_wide_bitmap)(c, arena,
		                                                                  &extras);
	if (version->has_values)
		instr_values_read(c, arena, &extras);
	reading->segment->optional_parts |= instr_optional_parts(&extras);
	if (!extras.bitmap_size && !extras.uniformity && !instr_sites_before(&extras, VALUE_KINDS))
		return NULL;
	return arena_copy(arena, &extras, 1, sizeof extras);
}

// Most records end in bitmap sizes of 0 and an empty value block.
static inline bool take_no_extras(struct cursor *c, const struct indexed_version *version)
{
	size_t size = 8 * (size_t)(1 + version->has_bitmaps + version->packs_bitmaps);
	if (!version->has_values || cursor_left(c) < size)
		return !version->has_values;
	const uint8_t *first = c->data + c->pos, *block = first + size - 8;
	uint64_t bitmap_sizes =
		version->has_bitmaps ? load_u64(first, false) | load_u64(block - 8, false) : 0;
	if (bitmap_sizes || load_u64(block, HOST_IS_BIG_ENDIAN) != 8)
		return false;
	c->pos += size;
	return true;
}

typedef uint64_t u64_pair __attribute__((vector_size(16), aligned(1), may_alias));

// The number of counters is as good as random, so a loop over them mispredicts once for each
// record. Where the file has the room, this reads whole blocks and masks what lies beyond.
static inline bool are_all_zero(const uint8_t *counters, size_t count, size_t room)
{
	static const uint64_t masks[2 * COUNTER_BLOCK] = {-1ULL, -1ULL, -1ULL, -1ULL, -1ULL, -1ULL,
	                                                  -1ULL, -1ULL, -1ULL, -1ULL, -1ULL, -1ULL,
	                                                  -1ULL, -1ULL, -1ULL, -1ULL};
	if (count > INDEXED_ZEROS || room < 8 * (count + COUNTER_BLOCK))
		return false;
	u64_pair bits = {0};
	for (size_t done = 0; done < count; done += COUNTER_BLOCK) {
		const u64_pair *block = (const u64_pair *)(counters + 8 * done);
		const u64_pair *mask = (const u64_pair *)(masks + COUNTER_BLOCK -
		                                          MIN(COUNTER_BLOCK, count - done));
#pragma GCC unroll 8
		for (size_t i = 0; i < COUNTER_BLOCK / 2; i++)
			bits |= block[i] & mask[i];
	}
	return !(bits[0] | bits[1]);
}

static inline struct instr_record *add_record(struct segment_reading *reading)
{
	struct instr_part *part = &reading->segment->part;
	if (part->num_records == reading->capacity) {
		reading->capacity *= 2;
		part->records = memcpy(ARENA_ARRAY(&reading->segment->arena, struct instr_record,
		                                   reading->capacity),
		                       part->records, part->num_records * sizeof *part->records);
	}
	return &part->records[part->num_records++];
}

// The cursors of the hot functions are never passed to a cold one, so they can stay in registers.
static inline bool read_record(struct cursor *c, struct segment_reading *reading, uint64_t name_ref,
                               struct span name)
{
	bool has_count = reading->version->has_record_lists;
	const uint8_t *head = cursor_take(c, 1 + (size_t)has_count, 8, "a record");
	if (!head)
		return false;
	uint64_t count = has_count ? load_u64(head + 8, c->swap) : cursor_left(c) / 8;
	size_t room = reading->table->bytes.size - c->pos;
	const uint8_t *bytes = cursor_take(c, count, 8, "a record");
	if (!bytes || !count)
		return error_at_offset(c->err, c->pos, "%.*s: a record has no counters",
		                       SPAN_ARG(name));
	const void *counters =
		HOST_IS_BIG_ENDIAN
			? (const void *)copy_words(bytes, (size_t)count, &reading->segment->arena)
			: bytes;
	counters = are_all_zero(bytes, (size_t)count, room) ? indexed_zeros : counters;
	struct instr_record *record = add_record(reading);
	*record = (struct instr_record){
		name_ref, load_u64(head, c->swap), name.data,      (unaligned_u64 *)counters,
		NULL,     (uint32_t)name.size,     (uint32_t)count};
	if (take_no_extras(c, reading->version))
		return true;
	struct cursor rest = *c;
	record->extras = read_extras(&rest, reading);
	c->pos = rest.pos;
	return cursor_ok(c);
}

static inline bool read_entry(struct cursor *c, struct segment_reading *reading, size_t bucket)
{
	size_t offset = c->pos, file_size = reading->table->bytes.size;
	// Each entry gives the place of the next, so without this they would arrive one by one.
	// A fixed number of lines, a little over the usual entry, spares a mispredicted loop.
	if (file_size - offset > PREFETCH_DISTANCE + PREFETCH_LINES * CACHE_LINE)
#pragma GCC unroll 8
		for (size_t line = 0; line < PREFETCH_LINES; line++)
			prefetch(c->data + offset + PREFETCH_DISTANCE + line * CACHE_LINE);
	const uint8_t *header = cursor_take(c, 1, INDEXED_ENTRY_HEADER, "a table entry");
	if (!header)
		return false;
	uint64_t name_ref = load_u64(header, c->swap);
	uint64_t name_size = load_u64(header + 8, c->swap), size = load_u64(header + 16, c->swap);
	if ((name_ref & (reading->table->num_buckets - 1)) != bucket || !size || size % 8 ||
	    (size | name_size) > UINT32_MAX || !name_size || name_size + size > cursor_left(c))
		return error_at_offset(
			c->err, offset,
			"a table entry is damaged: its hash or sizes are impossible");
	struct span name = cursor_span(c, name_size, "a name");
	struct cursor data = cursor_section(c, size, "a table entry");
	while (read_record(&data, reading, name_ref, name))
		if (!cursor_left(&data))
			return true;
	return false;
}

// The copy is not used, but a compiler reads it, so it must be whole.
static void check_moved_bucket(struct cursor original, const struct indexed_table *table,
                               size_t bucket)
{
	uint64_t offset = load_u64(table->buckets + 8 * bucket, original.swap);
	struct cursor copy = cursor_over(table->bytes, original.err);
	if (!is_aliased(table, offset) || offset >= table->bytes.size) {
		error_at_offset(
			original.err, original.pos,
			"the table is damaged: a bucket is not where the bucket array says");
		return;
	}
	copy.pos = (size_t)offset;
	uint16_t entries = cursor_u16(&copy, "the aliases");
	bool matches = entries == cursor_u16(&original, "a bucket");
	while (entries-- && matches) {
		matches = (cursor_u64(&copy, "the aliases") & (table->num_buckets - 1)) == bucket;
		uint64_t name_size = cursor_u64(&copy, "the aliases"),
			 size = cursor_u64(&copy, "the aliases");
		cursor_take(&copy, saturating_sum(name_size, size), 1, "the aliases");
	}
	if (!matches)
		error_at_offset(original.err, offset,
		                "the table is damaged: aliases do not match their bucket");
}

// The processor cannot predict whether a bucket is used, or has another entry. So the used ones
// are listed first, and one loop goes over all their entries, both without such a branch.
static void read_bucket_block(struct cursor *from, struct segment_reading *reading, size_t first,
                              size_t count)
{
	const struct indexed_table *table = reading->table;
	struct cursor c = {from->data, from->size, from->pos, HOST_IS_BIG_ENDIAN, from->err};
	size_t used[BUCKET_BLOCK], num_used = 0, next = 0, left = 0;
	for (size_t bucket = first + count; bucket < MIN(first + 2 * count, table->num_buckets);
	     bucket += CACHE_LINE / 8)
		prefetch(table->buckets + 8 * bucket);
	for (size_t bucket = first; bucket < first + count; bucket++) {
		used[num_used] = bucket;
		num_used += load_u64(table->buckets + 8 * bucket, false) != 0;
	}
	for (; left | (num_used - next); left--) {
		size_t starts = !left, bucket = used[(next += starts) - 1];
		if ((load_u64(table->buckets + 8 * bucket, c.swap) ^ c.pos) & -(uint64_t)starts)
			check_moved_bucket(c, table, bucket);
		if (cursor_left(&c) < INDEXED_ENTRY_HEADER ||
		    !(left += starts * load_u16(c.data + c.pos, c.swap)))
			error_at_offset(c.err, c.pos,
			                "the table is damaged: a bucket is empty or cut short");
		else
			c.pos += starts * sizeof(uint16_t);
		if (!read_entry(&c, reading, bucket))
			break;
		reading->segment->num_entries++;
	}
	from->pos = c.pos;
}

bool instr_indexed_segment(const struct indexed_table *table, size_t index,
                           struct indexed_segment *segment)
{
	struct cursor c = cursor_over((struct span){table->bytes.data, table->starts[index + 1]},
	                              &segment->err);
	c.pos = table->starts[index];
	size_t expected = (size_t)MIN(table->num_entries / table->num_segments,
	                              cursor_left(&c) / INDEXED_ENTRY_HEADER);
	struct segment_reading reading = {table, table->version, segment,
	                                  expected + expected / 4 + 1};
	segment->part.records = ARENA_ARRAY(&segment->arena, struct instr_record, reading.capacity);
	size_t each = table->num_buckets / table->num_segments;
	for (size_t done = 0; done < each && cursor_ok(&c); done += BUCKET_BLOCK)
		read_bucket_block(&c, &reading, index * each + done,
		                  MIN(BUCKET_BLOCK, each - done));
	if (cursor_left(&c) >= 8) // Less is padding.
		error_at_offset(c.err, c.pos, "the table is damaged: no bucket holds these bytes");
	return cursor_ok(&c);
}

void instr_indexed_note_parts(const struct indexed_table *table, uint32_t parts,
                              struct instr_file *file)
{
	file->optional_parts |= parts;
	if (parts & PART_BITMAPS)
		*(table->version->has_vtable_names ? &file->has_new_bitmaps
		                                   : &file->has_old_bitmaps) = true;
}

bool instr_indexed_verdict(const struct indexed_table *table,
                           const struct indexed_segment *segments, struct error *err)
{
	uint64_t num_entries = 0;
	for (size_t i = 0; i < table->num_segments; i++) {
		if (segments[i].err.code)
			return error_copy(err, &segments[i].err);
		num_entries += segments[i].num_entries;
	}
	return num_entries == table->num_entries ||
	       error_at_offset(err, table->starts[table->num_segments],
	                       "the table holds %" PRIu64 " names, but declares %" PRIu64,
	                       num_entries, table->num_entries);
}

static const struct instr_record *find_misnamed(const struct instr_record *records, size_t count)
{
	CLEANUP(memory_release)
	struct span *names = instr_names_texts(&(struct instr_profile){
		.records = (struct instr_record *)records, .num_records = count});
	CLEANUP(memory_release) uint64_t *refs = memory_alloc(count, sizeof *refs);
	md5_names(names, count, refs);
	for (size_t i = 0; i < count; i++)
		if (refs[i] != records[i].name_ref)
			return &records[i];
	return NULL;
}

static bool refuse_name(const struct indexed_table *table, const struct instr_record *misnamed,
                        struct error *err)
{
	return error_at_offset(err, (size_t)(misnamed->name - table->bytes.data),
	                       "the name '%.*s' does not match its hash",
	                       SPAN_ARG(instr_name(misnamed)));
}

bool instr_indexed_check_names(const struct indexed_table *table, struct indexed_segment *segment)
{
	const struct instr_record *misnamed =
		find_misnamed(segment->part.records, segment->part.num_records);
	return !misnamed || refuse_name(table, misnamed, &segment->err);
}

struct whole_reading {
	const struct input *in;
	struct instr_dictionary *dictionary;
	struct indexed_table table;
	struct indexed_segment *segments;
};

static void read_and_match_segment(const struct whole_reading *reading, size_t index)
{
	struct indexed_segment *segment = &reading->segments[index];
	if (!instr_indexed_segment(&reading->table, index, segment))
		return;
	if (!reading->dictionary) {
		instr_indexed_check_names(&reading->table, segment);
		return;
	}
	CLEANUP(arena_free) struct arena listed = segment->arena;
	segment->arena = (struct arena){0};
	const struct instr_record *misnamed =
		instr_part_match(&segment->part, reading->dictionary, &segment->arena);
	if (misnamed)
		refuse_name(&reading->table, misnamed, &segment->err);
}

static void read_segments(void *shared, size_t begin, size_t end)
{
	const struct whole_reading *reading = shared;
	for (size_t i = begin; i < end; i++)
		read_and_match_segment(reading, i);
	const size_t *starts = reading->table.starts;
	if (reading->dictionary)
		input_evict(reading->in, reading->in->bytes.data + starts[begin],
		            starts[end] - starts[begin]);
}

bool instr_indexed_read(const struct input *in, struct instr_dictionary *dictionary,
                        struct pool *pool, struct arena *arena, struct instr_file *file,
                        struct error *err)
{
	struct whole_reading reading = {in, dictionary};
	if (!instr_indexed_open(in->bytes, arena, &reading.table, file, err))
		return false;
	if (dictionary)
		dictionary_expect(dictionary,
		                  (size_t)MIN(reading.table.num_entries, in->bytes.size / 64));
	file->num_parts = reading.table.num_segments;
	file->parts = ARENA_ARRAY(arena, struct instr_part, file->num_parts);
	reading.segments = ARENA_ZEROED(arena, struct indexed_segment, file->num_parts);
	pool_for_ranges(pool, file->num_parts, divide_up(SEGMENTS_AT_A_TIME, pool_threads(pool)),
	                read_segments, &reading);
	for (size_t i = 0; i < file->num_parts; i++) {
		file->parts[i] = reading.segments[i].part;
		instr_indexed_note_parts(&reading.table, reading.segments[i].optional_parts, file);
		arena_adopt(arena, &reading.segments[i].arena);
	}
	return instr_indexed_verdict(&reading.table, reading.segments, err);
}
