#include "reader/perf/internal.h"

#include "format/encoding.h"
#include <inttypes.h>

#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define SECTION_SIZE 16
#define FEATURE_BITS 256
#define LEAST_ATTRIBUTE_SIZE 64
#define ATTRIBUTE_HAS_TRAILERS (1 << 18)
#define MISC_BUILD_ID_HAS_SIZE (1 << 15)

enum { FEATURE_BUILD_IDS = 2, FEATURE_EVENT_NAMES = 12, FEATURE_FOLDER = 24 };

// Takes an offset and a size, and gives a cursor over that part of the file.
static struct cursor take_section(const struct recording *recording, struct cursor *c,
                                  const char *what)
{
	uint64_t offset = cursor_u64(c, "the header"), size = cursor_u64(c, "the header");
	struct cursor file = cursor_over(recording->in->bytes, c->err);
	if (offset > file.size || size > file.size - offset)
		error_at_offset(c->err, file.size, "truncated before the end of %s; " RECORD_AGAIN,
		                what);
	cursor_take(&file, offset, 1, what);
	return cursor_section(&file, size, what);
}

// Older attributes are shorter, and their missing fields are 0.
static uint64_t attribute_field(struct span attribute, size_t offset)
{
	return offset + 8 <= attribute.size ? load_u64(attribute.data + offset, HOST_IS_BIG_ENDIAN)
	                                    : 0;
}

static struct span take_attribute(struct cursor *c)
{
	struct cursor ahead = *c;
	cursor_u32(&ahead, "an event");
	uint32_t size = cursor_u32(&ahead, "an event");
	return cursor_span(c, MAX(size, LEAST_ATTRIBUTE_SIZE), "an event");
}

static void add_event(struct recording *recording, struct span attribute, struct cursor ids)
{
	uint32_t index = (uint32_t)recording->events.count;
	*vector_push(&recording->events) = (struct perf_event){
		.type = (uint32_t)attribute_field(attribute, 0),
		.config = attribute_field(attribute, 8),
		.fields = attribute_field(attribute, 24),
		.counter_format = attribute_field(attribute, 32),
		.has_trailers = attribute_field(attribute, 40) & ATTRIBUTE_HAS_TRAILERS,
		.branch_format = attribute_field(attribute, 72),
	};
	while (cursor_ok(&ids) && cursor_left(&ids) >= 8)
		table_intern(&recording->event_by_id, cursor_u64(&ids, "an event's ids"), index);
}

void perf_read_attribute_record(struct recording *recording, struct cursor body)
{
	struct span attribute = take_attribute(&body);
	add_event(recording, attribute, body);
}

void perf_read_build_id(struct recording *recording, struct perf_record record)
{
	struct cursor *c = &record.body;
	cursor_u32(c, "a build id");
	struct span id = cursor_span(c, BUILD_ID_SIZE, "a build id");
	uint8_t size = (uint8_t)cursor_u32(c, "a build id");
	if (record.misc & MISC_BUILD_ID_HAS_SIZE)
		id.size = MIN(id.size, size);
	struct span path = cursor_string(c, "a build id's path");
	if (!cursor_ok(c))
		return;
	uint32_t count = (uint32_t)recording->build_ids.count;
	if (table_intern(&recording->build_id_by_path,
	                 span_set_intern(&recording->paths, path, &recording->arena),
	                 count) == count)
		*vector_push(&recording->build_ids) = arena_copy_span(&recording->arena, id);
}

static void read_event_names(struct recording *recording, struct cursor c)
{
	uint32_t count = cursor_u32(&c, "the events' names");
	uint32_t attribute_size = cursor_u32(&c, "the events' names");
	for (size_t i = 0; i < MIN(count, recording->events.count) && cursor_ok(&c); i++) {
		cursor_take(&c, attribute_size, 1, "the events' names");
		uint32_t num_ids = cursor_u32(&c, "the events' names");
		struct span name =
			cursor_span(&c, cursor_u32(&c, "an event's name"), "an event's name");
		cursor_take(&c, num_ids, 8, "an event's ids");
		if (name.size)
			recording->events.items[i].name =
				arena_copy_span(&recording->arena, name).data;
	}
}

void perf_read_feature(struct recording *recording, uint64_t number, struct cursor c)
{
	if (number == FEATURE_EVENT_NAMES)
		read_event_names(recording, c);
	if (number == FEATURE_FOLDER)
		error_set(c.err, ERROR_UNSUPPORTED,
		          "its samples lie in other files; record without --threads");
	while (number == FEATURE_BUILD_IDS && cursor_ok(&c) && cursor_left(&c))
		perf_read_build_id(recording, perf_take_record(&c));
}

static void read_events(struct recording *recording, struct cursor entries, uint64_t entry_size)
{
	if (entry_size < LEAST_ATTRIBUTE_SIZE + SECTION_SIZE)
		error_at_offset(entries.err, 16,
		                "an event of a perf recording cannot have %" PRIu64 " bytes",
		                entry_size);
	// Sections that overlap could make the ids many times as many as the file has room for.
	for (size_t id_bytes = 0; cursor_ok(&entries) && cursor_left(&entries);) {
		struct cursor entry =
			cursor_section(&entries, entry_size - SECTION_SIZE, "an event");
		struct cursor ids = take_section(recording, &entries, "an event's ids");
		if ((id_bytes += cursor_left(&ids)) > recording->in->bytes.size)
			error_at_offset(entries.err, entries.pos, "the events' ids overlap");
		add_event(recording, take_attribute(&entry), ids);
	}
}

static void read_features(struct recording *recording, const uint8_t *bits)
{
	struct cursor table = cursor_over(recording->in->bytes, recording->err);
	table.pos = recording->records.size;
	for (size_t bit = 0; bit < FEATURE_BITS && cursor_ok(&table); bit++) {
		if (!(bits[bit / 8] >> bit % 8 & 1))
			continue;
		if (cursor_left(&table) < SECTION_SIZE)
			error_at_offset(table.err, table.size,
			                "truncated after the samples; " RECORD_AGAIN);
		perf_read_feature(recording, bit,
		                  take_section(recording, &table, "what follows the samples"));
	}
}

bool perf_read_header(struct recording *recording)
{
	struct cursor c = cursor_over(recording->in->bytes, recording->err);
	if (cursor_u64(&c, "the header") != MAGIC_PERF)
		return error_set(c.err, ERROR_UNSUPPORTED,
		                 "recordings of big-endian machines are not supported");
	uint64_t size = cursor_u64(&c, "the header");
	recording->records = c;
	if (size == PIPE_HEADER_SIZE)
		return true;
	if (c.size < FILE_HEADER_SIZE)
		return error_at_offset(c.err, c.size, "truncated inside the header; " RECORD_AGAIN);
	if (size != FILE_HEADER_SIZE)
		return error_at_offset(c.err, 8, "perf writes no header of %" PRIu64 " bytes",
		                       size);
	uint64_t entry_size = cursor_u64(&c, "the header");
	read_events(recording, take_section(recording, &c, "the events"), entry_size);
	recording->records = take_section(recording, &c, "the samples");
	cursor_take(&c, SECTION_SIZE, 1, "the header");
	const uint8_t *feature_bits = cursor_take(&c, FEATURE_BITS / 8, 1, "the header");
	// perf fills in the size, and writes the features, only as it ends.
	recording->is_unfinished = !cursor_left(&recording->records);
	if (recording->is_unfinished)
		recording->records.size = c.size;
	else
		read_features(recording, feature_bits);
	return cursor_ok(&c);
}
