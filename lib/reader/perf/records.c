#include "reader/perf/internal.h"

#include <zstd.h>

// Stated limit: how many times its size a compressed recording may unpack to.
#define UNPACKING_LIMIT 2000
#define UNPACKING_STEP (256 * KIB)
#define EVICTION_STEP (2 * MIB)

// All compressed records together are one stream, which holds further records.
struct walk {
	const struct recording *recording;
	perf_visitor *visit;
	void *state;
	ZSTD_DCtx *stream;
	struct buffer plain; // What is unpacked and not yet visited.
	uint64_t unpacked;   // The bytes before that.
};

struct perf_record perf_take_record(struct cursor *c)
{
	struct perf_record record = {.position = c->pos};
	record.type = cursor_u32(c, "a record");
	record.misc = cursor_u16(c, "a record");
	uint16_t size = cursor_u16(c, "a record");
	if (size < RECORD_HEADER_SIZE)
		error_at_offset(c->err, record.position, "a record cannot have %u bytes", size);
	record.body = cursor_section(c, (uint16_t)(size - RECORD_HEADER_SIZE), "a record");
	return record;
}

static bool has_whole_record(const struct cursor *c)
{
	return cursor_left(c) >= RECORD_HEADER_SIZE &&
	       cursor_left(c) >= load_u16(c->data + c->pos + 6, c->swap);
}

static void visit_unpacked(struct walk *walk, const struct perf_record *packed)
{
	struct error *err = packed->body.err;
	struct cursor c = cursor_over(buffer_span(&walk->plain), err);
	while (cursor_ok(&c) && has_whole_record(&c)) {
		struct perf_record record = perf_take_record(&c);
		record.position += packed->position + walk->unpacked;
		if (cursor_ok(&c))
			walk->visit(walk->state, &record);
	}
	if (err->place == PLACE_OFFSET)
		err->position = packed->position;
	walk->unpacked += c.pos;
	walk->plain.size = cursor_left(&c);
	memmove(walk->plain.data, walk->plain.data + c.pos, walk->plain.size);
}

static void free_stream(void *stream)
{
	ZSTD_freeDCtx(stream);
}

static void unpack(struct walk *walk, struct perf_record *record)
{
	struct cursor *c = &record->body;
	uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(c, "compressed data")
	                                                   : cursor_left(c);
	struct span packed = cursor_span(c, size, "compressed data");
	if (!walk->stream) {
		if (!(walk->stream = ZSTD_createDCtx()))
			memory_exhausted();
		memory_guard(free_stream, walk->stream);
	}
	ZSTD_inBuffer from = {packed.data, packed.size};
	for (bool has_more = true; has_more && cursor_ok(c);) {
		ZSTD_outBuffer to = {buffer_extend(&walk->plain, UNPACKING_STEP), UNPACKING_STEP};
		size_t status = ZSTD_decompressStream(walk->stream, &to, &from);
		walk->plain.size -= to.size - to.pos;
		if (ZSTD_isError(status))
			error_at_offset(c->err, record->position,
			                "the compressed data is damaged: %s",
			                ZSTD_getErrorName(status));
		if (walk->unpacked / UNPACKING_LIMIT > walk->recording->in->bytes.size)
			error_set(c->err, ERROR_UNSUPPORTED,
			          "it unpacks to more than the limit of %d times its size",
			          UNPACKING_LIMIT);
		visit_unpacked(walk, record);
		has_more = from.pos < from.size || to.pos == to.size;
	}
}

// These two have data after them that their size leaves out.
static uint64_t size_of_payload(struct perf_record record)
{
	if (record.type == RECORD_TRACING_DATA)
		return cursor_u32(&record.body, "tracing data");
	return record.type == RECORD_AUXTRACE ? cursor_u64(&record.body, "a trace") : 0;
}

bool perf_walk(const struct recording *recording, struct cursor c, perf_visitor *visit, void *state)
{
	struct walk walk = {recording, visit, state};
	size_t evicted = c.pos;
	while (cursor_ok(&c) && has_whole_record(&c)) {
		struct perf_record record = perf_take_record(&c);
		cursor_take(&c, size_of_payload(record), 1, "the data of a trace");
		if (!cursor_ok(&c))
			break;
		struct perf_record shown = record;
		shown.position += walk.unpacked;
		visit(state, &shown);
		if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
			unpack(&walk, &record);
		if (c.pos - evicted >= 2 * EVICTION_STEP) {
			size_t end = c.pos - c.pos % EVICTION_STEP;
			input_evict(recording->in, c.data + evicted, end - evicted);
			evicted = end;
		}
	}
	if ((cursor_left(&c) || walk.plain.size) && !recording->is_unfinished)
		error_at_offset(c.err, c.pos, "truncated inside a record; " RECORD_AGAIN);
	if (walk.stream) {
		memory_unguard(walk.stream);
		free_stream(walk.stream);
	}
	buffer_free(&walk.plain);
	return cursor_ok(&c);
}
