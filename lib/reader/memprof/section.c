#include "reader/memprof/memprof.h"

#include "format/memprof/memprof.h"
#include "reader/instr/instr.h"
#include <inttypes.h>

#define DATA_ACCESS "the data-access profile"

// Version 0 has no number. It starts with an offset, which lies past its own three.
#define LEAST_OFFSET 24

// Stated limit: stacks share their outer frames, and may unfold to so many for each byte of file.
#define UNFOLD_FACTOR 256

struct reader {
	struct cursor file;
	const struct memprof_section_version *version;
	struct memprof_schema schema;
	struct memprof_profile *profile;
	struct table frame_by_id;  // In the array form, a frame's id is its position.
	struct table stack_by_ref; // From an id or a position.
	VECTOR(uint32_t) frames;   // Of the stack being read.
	struct cursor cells;
	uint64_t unfold_budget;
};

static void reader_free(struct reader *r)
{
	table_free(&r->frame_by_id);
	table_free(&r->stack_by_ref);
	vector_free(&r->frames);
}

static void read_schema(struct cursor *c, struct memprof_schema *schema)
{
	for (uint64_t count = cursor_u64(c, "the schema"); count && cursor_ok(c); count--) {
		uint64_t id = cursor_u64(c, "the schema");
		if (!id || id >= MEMPROF_FIELDS_END || schema->bits >> id & 1) {
			error_at_offset(
				c->err, c->pos - 8,
				"the MemProf schema has an unknown or repeated field, %" PRIu64,
				id);
			return;
		}
		memprof_schema_add(schema, (enum memprof_field)id);
	}
}

static void read_summary(struct cursor *c, struct memprof_summary *summary)
{
	uint32_t count = cursor_u32(c, "the MemProf summary");
	const uint8_t *fields = cursor_take(c, count, 8, "the MemProf summary");
	for (size_t i = 0; fields && i < MIN(count, MEMPROF_SUMMARY_FIELDS); i++)
		summary->fields[i] = load_u64(fields + 8 * i, c->swap);
}

struct table_reader {
	const char *what;
	bool has_key_size;
	void (*read_entry)(struct reader *r, uint64_t key, struct cursor *data);
};

static void read_entry(struct reader *r, const struct table_reader *table, struct cursor *c,
                       uint64_t bucket, uint64_t num_buckets)
{
	size_t start = c->pos;
	uint64_t hash = cursor_u64(c, table->what);
	uint64_t key_size = table->has_key_size ? cursor_u64(c, table->what) : 8;
	uint64_t size = cursor_u64(c, table->what), key = cursor_u64(c, table->what);
	if (key != hash || key_size != 8 || (key & (num_buckets - 1)) != bucket)
		error_at_offset(c->err, start, "an entry of %s has a damaged key", table->what);
	struct cursor data = cursor_section(c, size, table->what);
	if (cursor_ok(c))
		table->read_entry(r, key, &data);
	if (cursor_left(&data))
		error_at_offset(c->err, data.pos, "an entry of %s has bytes left over",
		                table->what);
}

static void read_table(struct reader *r, const struct table_reader *table, uint64_t buckets_at)
{
	struct cursor buckets = r->file, chain = r->file;
	cursor_seek(&buckets, buckets_at, table->what);
	uint64_t num_buckets = cursor_u64(&buckets, table->what);
	uint64_t num_entries = cursor_u64(&buckets, table->what), found = 0;
	if (!num_buckets || num_buckets & (num_buckets - 1))
		error_at_offset(buckets.err, buckets_at, "%s has %" PRIu64 " buckets", table->what,
		                num_buckets);
	for (uint64_t bucket = 0; bucket < num_buckets && cursor_ok(&buckets); bucket++) {
		uint64_t offset = cursor_u64(&buckets, table->what);
		if (!offset)
			continue;
		if (offset < chain.pos)
			error_at_offset(chain.err, buckets.pos - 8, "the chains of %s overlap",
			                table->what);
		cursor_seek(&chain, offset, table->what);
		for (size_t n = cursor_u16(&chain, table->what); n && cursor_ok(&chain);
		     n--, found++)
			read_entry(r, table, &chain, bucket, num_buckets);
	}
	if (found != num_entries)
		error_at_offset(chain.err, buckets_at,
		                "%s claims %" PRIu64 " entries, but has %" PRIu64, table->what,
		                num_entries, found);
}

static void read_frame(struct reader *r, uint64_t id, struct cursor *c)
{
	const uint8_t *bytes = cursor_take(c, 1, MEMPROF_FRAME_SIZE, "a frame");
	if (!bytes)
		return;
	struct memprof_frame frame = memprof_frame_load(bytes);
	table_intern(&r->frame_by_id, id, memprof_intern_frame(r->profile, &frame));
}

static bool start_stack(struct reader *r, uint64_t length, size_t offset)
{
	r->frames.count = 0;
	if (length > MEMPROF_DEPTH_LIMIT)
		return error_at_offset(r->file.err, offset,
		                       "a call stack is deeper than the limit of %d frames",
		                       MEMPROF_DEPTH_LIMIT);
	return cursor_ok(&r->file);
}

static bool push_frame(struct reader *r, uint64_t id, size_t offset)
{
	uint32_t frame = table_get(&r->frame_by_id, id);
	if (frame == TABLE_ABSENT)
		return error_at_offset(r->file.err, offset, "a call stack has an unknown frame");
	*vector_push(&r->frames) = frame;
	return true;
}

static uint32_t read_listed_stack(struct reader *r, struct cursor *c, uint64_t length)
{
	start_stack(r, length, c->pos);
	for (; length && cursor_ok(c); length--) {
		size_t offset = c->pos;
		push_frame(r, cursor_u64(c, "a call stack"), offset);
	}
	return memprof_intern_stack(r->profile, r->frames.items, r->frames.count);
}

static void read_stack_entry(struct reader *r, uint64_t id, struct cursor *c)
{
	table_intern(&r->stack_by_ref, id, read_listed_stack(r, c, cursor_left(c) / 8));
}

// A cell holds the length, and the next ones the frames. A negative cell -n stands for the cell
// n further on, and those that follow it.
static uint32_t unfold_stack(struct reader *r, uint32_t position)
{
	struct cursor c = r->cells;
	cursor_take(&c, position, 4, "the call stack array");
	uint32_t length = cursor_u32(&c, "the call stack array");
	if (!start_stack(r, length, c.pos))
		return 0;
	if (length > r->unfold_budget)
		error_set(c.err, ERROR_UNSUPPORTED,
		          "the call stacks unfold past the limit of %d frames for each byte of the "
		          "file",
		          UNFOLD_FACTOR);
	r->unfold_budget -= length;
	for (; length && cursor_ok(&c); length--) {
		uint32_t cell = cursor_u32(&c, "the call stack array");
		if (cell > INT32_MAX) {
			cursor_take(&c, ~cell, 4, "the call stack array");
			cell = cursor_u32(&c, "the call stack array");
		}
		push_frame(r, cell, c.pos - 4);
	}
	uint32_t stack = memprof_intern_stack(r->profile, r->frames.items, r->frames.count);
	table_add(&r->stack_by_ref, position, stack);
	return stack;
}

static uint32_t read_stack_reference(struct reader *r, struct cursor *c)
{
	size_t offset = c->pos;
	bool in_array = r->version->stacks == STACKS_IN_ARRAY;
	uint64_t reference = in_array ? cursor_u32(c, "a site") : cursor_u64(c, "a site");
	if (r->version->stacks == STACKS_IN_PLACE)
		return read_listed_stack(r, c, reference);
	uint32_t stack = table_get(&r->stack_by_ref, reference);
	if (stack == TABLE_ABSENT && in_array)
		return unfold_stack(r, (uint32_t)reference);
	if (stack == TABLE_ABSENT)
		error_at_offset(c->err, offset, "a site has an unknown call stack");
	return stack;
}

static void read_record(struct reader *r, uint64_t guid, struct cursor *c)
{
	size_t known = r->profile->records.count;
	if (memprof_intern_record(r->profile, guid) != known) {
		error_at_offset(c->err, c->pos, "function 0x%" PRIx64 " has two records", guid);
		return;
	}
	struct memprof_record *record = &r->profile->records.items[known];
	for (uint64_t n = cursor_u64(c, "a MemProf record"); n && cursor_ok(c); n--) {
		uint32_t stack = read_stack_reference(r, c);
		const uint8_t *bytes = cursor_take(c, r->schema.size, 1, "an allocation site");
		if (!bytes)
			return;
		struct memprof_stats *stats =
			ARENA_ARRAY(&r->profile->arena, struct memprof_stats, 1);
		memprof_stats_load(&r->schema, bytes, stats);
		*vector_push(&record->alloc_sites) = (struct memprof_alloc_site){stack, stats};
	}
	for (uint64_t n = cursor_u64(c, "a MemProf record"); n && cursor_ok(c); n--) {
		struct memprof_call_site *site = vector_push(&record->call_sites);
		*site = (struct memprof_call_site){read_stack_reference(r, c)};
		uint64_t callees = r->version->has_callees ? cursor_u64(c, "a call site") : 0;
		for (; callees && cursor_ok(c); callees--)
			*vector_push(&site->callees) = cursor_u64(c, "a call site's callees");
	}
}

static const struct table_reader record_table = {"the MemProf record table", true, read_record};
static const struct table_reader frame_table = {"the MemProf frame table", true, read_frame};
static const struct table_reader stack_table = {"the MemProf stack table", false, read_stack_entry};

static void read_table_form(struct reader *r)
{
	struct cursor *c = &r->file;
	bool has_stacks = r->version->stacks == STACKS_IN_TABLE;
	uint64_t records = cursor_u64(c, "the MemProf header"), stacks = 0;
	cursor_u64(c, "the MemProf header"); // Where the chains start; the buckets say it too.
	uint64_t frames = cursor_u64(c, "the MemProf header");
	if (has_stacks) {
		cursor_u64(c, "the MemProf header");
		stacks = cursor_u64(c, "the MemProf header");
	}
	read_schema(c, &r->schema);
	read_table(r, &frame_table, frames);
	if (has_stacks)
		read_table(r, &stack_table, stacks);
	read_table(r, &record_table, records);
}

// The list holds the strings that records refer to, and then the cold symbols.
static void read_strings(struct cursor *c, struct memprof_profile *profile, span_list *strings)
{
	size_t start = c->pos;
	uint64_t num_strings = cursor_u64(c, DATA_ACCESS), num_cold = cursor_u64(c, DATA_ACCESS);
	uint64_t size = cursor_u64(c, DATA_ACCESS);
	CLEANUP(arena_free) struct arena scratch = {0};
	struct cursor list = cursor_section(c, size, DATA_ACCESS);
	cursor_take(c, padding_to_8(size), 1, DATA_ACCESS);
	if (!cursor_ok(c) || !instr_name_list_read(list, &scratch, strings))
		return;
	if (num_strings > strings->count || num_cold != strings->count - num_strings) {
		error_at_offset(c->err, start,
		                DATA_ACCESS " has %zu names, which is not what it claims",
		                strings->count);
		return;
	}
	for (size_t i = 0; i < strings->count; i++) {
		strings->items[i] = arena_copy_span(&profile->arena, strings->items[i]);
		if (i >= num_strings)
			span_set_intern(&profile->data_access.cold_symbols, strings->items[i],
			                NULL);
	}
	strings->count = (size_t)num_strings;
}

static struct span string_at(struct cursor *c, const span_list *strings, uint64_t index)
{
	if (cursor_ok(c) && index < strings->count)
		return strings->items[index];
	error_at_offset(c->err, c->pos, DATA_ACCESS " has no name number %" PRIu64, index);
	return span_of("");
}

static void read_datum(struct cursor *c, const span_list *strings, struct memprof_profile *profile)
{
	struct memprof_datum datum = {0};
	uint64_t id = cursor_u64(c, DATA_ACCESS);
	datum.is_literal = cursor_u8(c, DATA_ACCESS);
	if (datum.is_literal)
		datum.hash = id;
	else
		datum.symbol = string_at(c, strings, id);
	datum.access_count = cursor_u64(c, DATA_ACCESS);
	for (uint64_t left = cursor_u64(c, DATA_ACCESS); left && cursor_ok(c); left--) {
		struct memprof_location *location = vector_push(&datum.locations);
		location->file = string_at(c, strings, cursor_u64(c, DATA_ACCESS));
		location->line = cursor_u32(c, DATA_ACCESS);
	}
	memprof_add_datum(&profile->data_access, &datum);
}

static void read_data_access(struct cursor *c, struct memprof_profile *profile)
{
	CLEANUP(vector_free) span_list strings = {0};
	read_strings(c, profile, &strings);
	for (uint64_t n = cursor_u64(c, DATA_ACCESS); n && cursor_ok(c); n--)
		memprof_add_cold_hash(&profile->data_access, cursor_u64(c, DATA_ACCESS));
	for (uint64_t n = cursor_u64(c, DATA_ACCESS); n && cursor_ok(c); n--)
		read_datum(c, &strings, profile);
}

// The bytes from here to an offset, which must be a whole number of items.
static struct cursor take_array(struct cursor *c, uint64_t end, size_t width, const char *what)
{
	if (end < c->pos || (end - c->pos) % width)
		error_at_offset(c->err, c->pos, "the MemProf header misplaces the end of %s", what);
	return cursor_section(c, end - c->pos, what);
}

static void read_array_form(struct reader *r, struct memprof_file *file)
{
	struct cursor *c = &r->file;
	uint64_t cells = cursor_u64(c, "the MemProf header");
	uint64_t chains = cursor_u64(c, "the MemProf header");
	uint64_t records = cursor_u64(c, "the MemProf header");
	uint64_t data = r->version->has_data_access ? cursor_u64(c, "the MemProf header") : 0;
	if (r->version->has_summary)
		read_summary(c, &file->stored_summary);
	read_schema(c, &r->schema);
	struct cursor frames = take_array(c, cells, MEMPROF_FRAME_SIZE, "the frame array");
	for (uint64_t position = 0; cursor_ok(c) && cursor_left(&frames); position++)
		read_frame(r, position, &frames);
	r->cells = take_array(c, chains, 4, "the call stack array");
	read_table(r, &record_table, records);
	if (data && cursor_seek(c, data, DATA_ACCESS))
		read_data_access(c, r->profile);
}

bool memprof_section_read(struct span bytes, uint64_t offset, struct memprof_file *file,
                          struct error *err)
{
	CLEANUP(reader_free)
	struct reader r = {.file = cursor_over(bytes, err),
	                   .profile = &file->profile,
	                   .unfold_budget = (uint64_t)bytes.size * UNFOLD_FACTOR};
	cursor_seek(&r.file, offset, "the MemProf section");
	uint64_t number = cursor_u64(&r.file, "the MemProf version");
	if (!cursor_ok(&r.file))
		return false;
	r.version = memprof_section_version(number >= LEAST_OFFSET ? 0 : number);
	if (!r.version || !number)
		return error_set(err, ERROR_UNSUPPORTED,
		                 "MemProf section version %" PRIu64
		                 " is unknown; versions up to %d can be read",
		                 number, MEMPROF_NEWEST_SECTION);
	if (!r.version->has_number)
		r.file.pos = (size_t)offset;
	file->encoding = MEMPROF_INDEXED;
	file->version = r.version->number;
	if (r.version->stacks == STACKS_IN_ARRAY)
		read_array_form(&r, file);
	else
		read_table_form(&r);
	file->schema = r.schema.bits;
	return cursor_ok(&r.file);
}
