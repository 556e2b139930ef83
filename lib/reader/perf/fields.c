#include "reader/perf/internal.h"

#include <inttypes.h>

#define FIELDS_BEFORE_ID (FIELD_ADDRESS | FIELD_PROCESS | FIELD_TIME | FIELD_DATA_ADDRESS)
#define FIELDS_AFTER_TIME (FIELD_DATA_ADDRESS | FIELD_ID | FIELD_STREAM | FIELD_CPU | FIELD_PERIOD)
#define TRAILER_FIELDS \
	(FIELD_PROCESS | FIELD_TIME | FIELD_ID | FIELD_STREAM | FIELD_CPU | FIELD_IDENTIFIER)

// Bits of an event's counter_format.
enum {
	COUNTERS_TIMES = 1 << 0 | 1 << 1,
	COUNTERS_EXTRAS = 1 << 2 | 1 << 4,
	COUNTERS_GROUP = 1 << 3
};

// Bits of its branch_format.
enum { BRANCHES_ALL = 1 << 3, BRANCHES_CALL_STACK = 1 << 11, BRANCHES_HAVE_INDEX = 1 << 17 };

// Each of these fields has 8 bytes.
static size_t count_fields(uint64_t present, uint64_t among)
{
	return (size_t)__builtin_popcountll(present & among);
}

bool perf_event_has_history(const struct perf_event *event)
{
	return event->fields & FIELD_BRANCHES &&
	       (event->branch_format & (BRANCHES_ALL | BRANCHES_CALL_STACK)) == BRANCHES_ALL;
}

// The records that perf makes up itself have the id 0.
static struct perf_event *event_with_id(const struct recording *recording, struct cursor c)
{
	uint64_t id = cursor_u64(&c, "an event's id");
	uint32_t index = id ? table_get(&recording->event_by_id, id) : 0;
	if (index == TABLE_ABSENT)
		error_at_offset(c.err, c.pos - 8, "no event has the id %" PRIu64, id);
	return &recording->events.items[index == TABLE_ABSENT ? 0 : index];
}

// The id has the same position for all events.
static struct perf_event *event_of_sample(const struct recording *recording, struct cursor c)
{
	struct perf_event *first = recording->events.items;
	if (recording->events.count == 1)
		return first;
	if (!(first->fields & (FIELD_IDENTIFIER | FIELD_ID)))
		error_at_offset(c.err, c.pos,
		                "there are several events, but the samples have no id");
	if (!(first->fields & FIELD_IDENTIFIER))
		cursor_take(&c, count_fields(first->fields, FIELDS_BEFORE_ID), 8, "a sample");
	return event_with_id(recording, c);
}

static void skip_counters(struct cursor *c, uint64_t format)
{
	uint64_t count = format & COUNTERS_GROUP ? cursor_u64(c, "a sample's counters") : 1;
	cursor_take(c, count_fields(format, COUNTERS_TIMES), 8, "a sample's counters");
	cursor_take(c, count, 8 + 8 * count_fields(format, COUNTERS_EXTRAS), "a sample's counters");
}

static uint64_t take_field(struct cursor *c, const struct perf_event *event, uint64_t field)
{
	return event->fields & field ? cursor_u64(c, "a sample") : 0;
}

bool perf_read_sample(const struct recording *recording, struct perf_record *record,
                      struct perf_sample *sample)
{
	struct cursor *c = &record->body;
	if (!recording->events.count)
		return error_at_offset(c->err, c->pos, "a sample comes before any event");
	struct perf_event *event = sample->event = event_of_sample(recording, *c);
	take_field(c, event, FIELD_IDENTIFIER);
	sample->address = take_field(c, event, FIELD_ADDRESS);
	sample->process = (uint32_t)take_field(c, event, FIELD_PROCESS);
	uint64_t time = take_field(c, event, FIELD_TIME);
	// Without trailers, the mappings have no time to compare it with.
	sample->moment = (struct moment){event->has_trailers ? time : 0, record->position};
	cursor_take(c, count_fields(event->fields, FIELDS_AFTER_TIME), 8, "a sample");
	if (event->fields & FIELD_COUNTERS)
		skip_counters(c, event->counter_format);
	cursor_take(c, take_field(c, event, FIELD_CALL_STACK), 8, "a sample's call stack");
	if (event->fields & FIELD_RAW)
		cursor_take(c, cursor_u32(c, "a sample's raw data"), 1, "a sample's raw data");
	uint64_t count = take_field(c, event, FIELD_BRANCHES);
	if (event->branch_format & BRANCHES_HAVE_INDEX)
		take_field(c, event, FIELD_BRANCHES);
	sample->branches = cursor_take(c, count, BRANCH_SIZE, "a sample's branches");
	sample->num_branches = (size_t)count;
	return cursor_ok(c);
}

struct moment perf_read_trailer(const struct recording *recording, struct perf_record *record)
{
	const struct perf_event *event = recording->events.items;
	struct moment moment = {0, record->position};
	if (!event || !event->has_trailers)
		return moment;
	struct cursor *body = &record->body, trailer = *body;
	if (recording->events.count > 1 && event->fields & FIELD_IDENTIFIER) {
		trailer.pos = body->size - MIN(cursor_left(body), 8);
		event = event_with_id(recording, trailer);
	}
	body->size -= MIN(cursor_left(body), 8 * count_fields(event->fields, TRAILER_FIELDS));
	trailer.pos = body->size;
	take_field(&trailer, event, FIELD_PROCESS);
	moment.time = take_field(&trailer, event, FIELD_TIME);
	return moment;
}
