#include "reader/memprof/internal.h"

#include "base/cursor.h"
#include "format/encoding.h"
#include <inttypes.h>

#define HEADER_SIZE 48
#define BUILD_ID_FIELD 32
#define LOOK_AHEAD 8

static struct memprof_segment read_segment(struct cursor *c, bool has_build_id)
{
	struct memprof_segment segment = {0};
	segment.start = cursor_u64(c, "a segment");
	segment.end = cursor_u64(c, "a segment");
	segment.bias = cursor_u64(c, "a segment");
	uint64_t id_size = has_build_id ? cursor_u64(c, "a segment") : 0;
	if (id_size > BUILD_ID_FIELD)
		error_at_offset(c->err, c->pos - 8, "a build id claims %" PRIu64 " bytes", id_size);
	segment.build_id = cursor_span(c, BUILD_ID_FIELD, "a build id");
	segment.build_id.size = cursor_ok(c) ? (size_t)id_size : 0;
	return segment;
}

// Every dump of one process lists the same segments.
static void read_segments(struct cursor *c, const struct memprof_raw_version *version,
                          struct memprof_file *file)
{
	size_t start = c->pos;
	uint64_t count = cursor_u64(c, "the segment count");
	struct cursor ahead = *c;
	if (!cursor_take(&ahead, count, BUILD_ID_FIELD, "the segments"))
		return;
	bool is_first = !file->segments;
	if (is_first) {
		file->num_segments = (size_t)count;
		file->segments =
			ARENA_ZEROED(&file->profile.arena, struct memprof_segment, (size_t)count);
	}
	bool same = count == file->num_segments;
	for (size_t i = 0; same && i < count && cursor_ok(c); i++) {
		struct memprof_segment segment = read_segment(c, version->has_build_ids);
		struct memprof_segment *known = &file->segments[i];
		if (is_first) {
			*known = segment;
			known->build_id = arena_copy_span(&file->profile.arena, segment.build_id);
		}
		same = known->start == segment.start && known->end == segment.end &&
		       known->bias == segment.bias && span_equal(known->build_id, segment.build_id);
	}
	if (!same)
		error_at_offset(
			c->err, start,
			"this dump has other segments than the first, so it is from another "
			"run; give each run as a file of its own");
}

static void read_histogram(struct cursor *c, size_t width, struct arena *arena,
                           struct memprof_stats *stats)
{
	size_t count = (size_t)stats->fields[MEMPROF_HISTOGRAM_SIZE];
	const uint8_t *bytes = count ? cursor_take(c, count, width, "an access histogram") : NULL;
	if (!bytes)
		return;
	stats->histogram = ARENA_ARRAY(arena, uint64_t, count);
	for (size_t i = 0; i < count; i++, bytes += width) {
		// The short form is a 4-bit exponent and a 12-bit mantissa.
		uint64_t packed = load_u16(bytes, c->swap);
		stats->histogram[i] =
			width == 8 ? load_u64(bytes, c->swap) : (packed & 0xfff) << (packed >> 12);
	}
}

static uint64_t join_field(enum memprof_join join, uint64_t old, uint64_t later)
{
	switch (join) {
	case JOIN_SUM:
		return old + later;
	case JOIN_MIN:
		return MIN(old, later);
	case JOIN_MAX:
		return MAX(old, later);
	case JOIN_REPLACE:
		return later;
	default:
		return old;
	}
}

// Adds the shorter histogram to the longer.
static void join_histograms(struct memprof_stats *sum, const struct memprof_stats *later)
{
	uint64_t old_size = sum->fields[MEMPROF_HISTOGRAM_SIZE];
	uint64_t later_size = later->fields[MEMPROF_HISTOGRAM_SIZE];
	const uint64_t *shorter = later->histogram;
	if (later_size > old_size) {
		shorter = sum->histogram;
		sum->histogram = later->histogram;
	}
	for (size_t i = 0; shorter && sum->histogram && i < MIN(old_size, later_size); i++)
		sum->histogram[i] += shorter[i];
}

static void join_stats(struct memprof_stats *sum, const struct memprof_stats *later)
{
	uint64_t *old = sum->fields;
	const uint64_t *next = later->fields;
	join_histograms(sum, later);
	old[MEMPROF_LIFETIME_OVERLAPS] +=
		next[MEMPROF_ALLOC_TIMESTAMP] < old[MEMPROF_DEALLOC_TIMESTAMP];
	old[MEMPROF_SAME_ALLOC_CPU] += next[MEMPROF_ALLOC_CPU] == old[MEMPROF_ALLOC_CPU];
	old[MEMPROF_SAME_DEALLOC_CPU] += next[MEMPROF_DEALLOC_CPU] == old[MEMPROF_DEALLOC_CPU];
	for (size_t id = MEMPROF_ALLOC_COUNT; id < MEMPROF_FIELDS_END; id++)
		old[id] = memprof_cut_to_width(
			id, join_field(memprof_fields[id].join, old[id], next[id]));
}

// Prefetches the table slot of the id that probably lies so many bytes ahead.
__attribute__((always_inline)) static inline void prefetch_id(const struct cursor *c, size_t ahead,
                                                              const struct table *table)
{
	if (cursor_left(c) > ahead + 8)
		table_prefetch(table, load_u64(c->data + c->pos + ahead, c->swap));
}

static void read_blocks(struct cursor *c, struct memprof_dump *dump, struct table *block_index)
{
	const struct memprof_raw_version *version = dump->version;
	struct memprof_schema schema = memprof_schema_up_to(version->last_field);
	uint64_t count = cursor_u64(c, "the block count");
	table_reserve(block_index, (size_t)MIN(count, cursor_left(c) / schema.size));
	for (; count && cursor_ok(c); count--) {
		uint64_t id = cursor_u64(c, "a block's stack id");
		prefetch_id(c, LOOK_AHEAD * (8 + schema.size) - 8, block_index);
		const uint8_t *bytes = cursor_take(c, 1, schema.size, "a block");
		if (!bytes)
			return;
		struct memprof_stats stats;
		memprof_stats_load(&schema, bytes, &stats);
		stats.fields[MEMPROF_HISTOGRAM_POINTER] = 0; // An address in the dead process.
		read_histogram(c, version->histogram_width, &dump->statistics, &stats);
		dump->has_histograms |= stats.histogram != NULL;
		if (!cursor_ok(c))
			return;
		uint32_t index = table_intern(block_index, id, (uint32_t)dump->blocks.count);
		if (index < dump->blocks.count)
			join_stats(dump->blocks.items[index].stats, &stats);
		else
			*vector_push(&dump->blocks) = (struct dump_block){
				id, TABLE_ABSENT,
				arena_copy(&dump->statistics, &stats, 1, sizeof stats)};
	}
}

static void read_stacks(struct cursor *c, struct memprof_dump *dump)
{
	uint64_t count = cursor_u64(c, "the stack count");
	table_reserve(&dump->stack_index, (size_t)MIN(count, cursor_left(c) / 16));
	for (; count && cursor_ok(c); count--) {
		size_t start = c->pos;
		uint64_t id = cursor_u64(c, "a stack id"),
			 length = cursor_u64(c, "a stack's length");
		const uint8_t *addresses = cursor_take(c, length, 8, "a call stack");
		if (!addresses)
			return;
		prefetch_id(c, LOOK_AHEAD * (c->pos - start), &dump->stack_index);
		uint32_t index = table_intern(&dump->stack_index, id, (uint32_t)dump->stacks.count);
		if (index == dump->stacks.count) {
			*vector_push(&dump->stacks) =
				(struct dump_stack){addresses, (size_t)length};
			continue;
		}
		const struct dump_stack *known = &dump->stacks.items[index];
		if (known->length != length ||
		    memcmp(known->addresses, addresses, 8 * known->length) != 0)
			error_at_offset(c->err, start,
			                "stack id %" PRIu64 " has two different stacks", id);
	}
}

static const struct memprof_raw_version *read_version(struct cursor *c)
{
	if (cursor_u64(c, "a dump's magic number") != MAGIC_MEMPROF_RAW && cursor_ok(c))
		error_at_offset(c->err, c->pos - 8, "what follows the last dump is no dump");
	uint64_t number = cursor_u64(c, "the version");
	const struct memprof_raw_version *version = memprof_raw_version(number);
	if (!version)
		error_set(c->err, ERROR_UNSUPPORTED,
		          "raw MemProf version %" PRIu64
		          " is unknown; versions 1 to %d can be read",
		          number, MEMPROF_NEWEST_RAW);
	return version;
}

// Goes to the next part. Parts come in order, so no byte is read twice.
static bool seek_part(struct cursor *c, size_t start, uint64_t offset, const char *what)
{
	if (offset < c->pos - start || offset > c->size - start)
		return error_at_offset(c->err, start, "the dump's header misplaces %s", what);
	c->pos = start + (size_t)offset;
	return cursor_ok(c);
}

static void read_dump(struct cursor *whole, struct memprof_dump *dump, struct memprof_file *file)
{
	struct cursor c = *whole;
	size_t start = c.pos;
	const struct memprof_raw_version *version = read_version(&c);
	uint64_t size = cursor_u64(&c, "the header"), segments = cursor_u64(&c, "the header");
	uint64_t blocks = cursor_u64(&c, "the header"), stacks = cursor_u64(&c, "the header");
	if (size < HEADER_SIZE)
		error_at_offset(c.err, start, "a dump claims a size of %" PRIu64 " bytes", size);
	if (dump->version && dump->version != version)
		error_at_offset(c.err, start, "this dump has another version than the first");
	if (!cursor_take(whole, size, 1, "a dump") || !version)
		return;
	c.size = whole->pos;
	dump->version = version;
	if (seek_part(&c, start, segments, "the segments"))
		read_segments(&c, version, file);
	struct dump_parts *parts = vector_push(&dump->parts);
	seek_part(&c, start, blocks, "the blocks");
	parts->blocks = c;
	seek_part(&c, start, stacks, "the call stacks");
	parts->blocks.size = c.pos;
	parts->stacks = c;
}

bool memprof_dump_open(struct span bytes, struct memprof_dump *dump, struct memprof_file *file,
                       struct error *err)
{
	struct cursor c = cursor_over(bytes, err);
	do
		read_dump(&c, dump, file);
	while (cursor_ok(&c) && cursor_left(&c));
	return cursor_ok(&c);
}

bool memprof_dump_read_blocks(struct memprof_dump *dump, struct error *err)
{
	CLEANUP(table_free) struct table index = {0};
	for (size_t i = 0; i < dump->parts.count; i++) {
		struct cursor c = dump->parts.items[i].blocks;
		c.err = err;
		read_blocks(&c, dump, &index);
	}
	return !err->code;
}

bool memprof_dump_read_stacks(struct memprof_dump *dump, struct error *err)
{
	for (size_t i = 0; i < dump->parts.count; i++) {
		struct cursor c = dump->parts.items[i].stacks;
		c.err = err;
		read_stacks(&c, dump);
	}
	return !err->code;
}

bool memprof_dump_link(struct memprof_dump *dump, struct error *err)
{
	for (size_t i = 0; !err->code && i < dump->blocks.count; i++) {
		struct dump_block *block = &dump->blocks.items[i];
		if (i + LOOK_AHEAD < dump->blocks.count)
			table_prefetch(&dump->stack_index, block[LOOK_AHEAD].stack_id);
		block->stack = table_get(&dump->stack_index, block->stack_id);
		if (block->stack == TABLE_ABSENT)
			error_set(err, ERROR_MALFORMED, "stack id %" PRIu64 " has no call stack",
			          block->stack_id);
	}
	return !err->code;
}

void memprof_dump_free(struct memprof_dump *dump)
{
	vector_free(&dump->blocks);
	vector_free(&dump->stacks);
	vector_free(&dump->parts);
	arena_free(&dump->statistics);
	table_free(&dump->stack_index);
}
