#include "reader/instr/internal.h"

#include "format/instr/instr.h"
#include "hash/md5.h"
#include "io/text.h"
#include "reader/instr/instr.h"
#include <inttypes.h>

// The lowest indexed versions that hold what a text may have.
#define VERSION_WITH_TRACES 10
#define VERSION_WITH_EVERYTHING 12

struct parser {
	struct lines lines;
	struct span line; // The next line to parse; empty at the end.
	struct arena *arena;
	struct instr_file *file;
	struct error *err;
	VECTOR(struct instr_record) records;
	span_list target_names, vtable_names;
	VECTOR(struct instr_site) sites[VALUE_KINDS]; // Of the current record.
};

static void advance(struct parser *p)
{
	if (!lines_next_content(&p->lines, &p->line))
		p->line = span_of("");
}

static bool refuse_line(struct parser *p, const char *wanted)
{
	if (!p->line.size)
		return error_at_line(p->err, p->lines.number,
		                     "truncated: the file ends where %s should be", wanted);
	return error_at_line(p->err, p->lines.number, "expected %s, but found '%.*s'", wanted,
	                     SPAN_ARG(p->line));
}

static uint64_t take_number(struct parser *p, bool (*parse)(struct span, uint64_t *),
                            uint64_t largest, const char *what)
{
	uint64_t number;
	if (!parse(span_trim(p->line), &number) || number > largest)
		return refuse_line(p, what);
	advance(p);
	return number;
}

// A number of items that follow, a line each, so the rest of the text bounds it.
static uint32_t take_count(struct parser *p, bool (*parse)(struct span, uint64_t *),
                           const char *what)
{
	uint64_t line = p->lines.number, room = p->lines.rest.size;
	uint64_t count = take_number(p, parse, UINT32_MAX, what);
	if (count > room / 2 + 1)
		return error_at_line(p->err, line,
		                     "truncated: the file is too short for %" PRIu64 " as %s",
		                     count, what);
	return (uint32_t)count;
}

static struct instr_trace take_trace(struct parser *p)
{
	struct instr_trace trace = {
		.weight = take_number(p, span_to_integer, UINT64_MAX, "a trace's weight")};
	if (!p->line.size)
		refuse_line(p, "a trace");
	CLEANUP(vector_free) span_list names = {0};
	for (struct span rest = p->line, name; rest.size;) {
		span_split(&rest, ',', &name);
		if (name.size)
			*vector_push(&names) = span_trim(name);
	}
	uint64_t *name_refs = ARENA_ARRAY(p->arena, uint64_t, names.count);
	md5_names(names.items, names.count, name_refs);
	trace.name_refs = name_refs;
	trace.length = names.count;
	advance(p);
	return trace;
}

static void take_traces(struct parser *p)
{
	struct instr_profile *profile = &p->file->profile;
	profile->num_traces = take_count(p, span_to_integer, "the number of traces");
	profile->traces_seen =
		take_number(p, span_to_integer, UINT64_MAX, "the number of traces seen");
	profile->traces = ARENA_ZEROED(p->arena, struct instr_trace, profile->num_traces);
	for (size_t i = 0; i < profile->num_traces && !p->err->code; i++)
		profile->traces[i] = take_trace(p);
}

static void take_header_line(struct parser *p)
{
	static const struct header {
		const char *word;
		uint64_t sets, clears;
		uint32_t wanted_version;
		bool marks_front_end;
	} headers[] = {
		{":ir", INSTR_IR},
		{":csir", INSTR_IR | INSTR_CONTEXT_SENSITIVE},
		{":fe", .marks_front_end = true},
		{":entry_first", INSTR_ENTRY_FIRST},
		{":not_entry_first", .clears = INSTR_ENTRY_FIRST},
		{":single_byte_coverage", INSTR_BYTE_COVERAGE},
		{":instrument_loop_entries", INSTR_LOOP_ENTRIES,
	         .wanted_version = VERSION_WITH_EVERYTHING},
		{":temporal_prof_traces", INSTR_TEMPORAL, .wanted_version = VERSION_WITH_TRACES},
	};
	struct instr_file *file = p->file;
	for (const struct header *header = headers; header < headers + COUNT_OF(headers);
	     header++) {
		if (!span_equal_in_any_case(p->line, span_of(header->word)))
			continue;
		file->profile.flags = (file->profile.flags | header->sets) & ~header->clears;
		file->marked_front_end |= header->marks_front_end;
		file->wanted_version = MAX(file->wanted_version, header->wanted_version);
		advance(p);
		if (header->sets & INSTR_TEMPORAL)
			take_traces(p);
		return;
	}
	refuse_line(p, "a header line such as :ir");
}

static void take_bitmap(struct parser *p, struct instr_extras *extras)
{
	p->line = span_from(p->line, 1);
	extras->bitmap_size = take_count(p, span_to_integer, "the number of bitmap bytes");
	extras->bitmap = ARENA_ARRAY(p->arena, uint8_t, extras->bitmap_size);
	for (size_t i = 0; i < extras->bitmap_size && !p->err->code; i++)
		extras->bitmap[i] =
			(uint8_t)take_number(p, span_to_integer, UINT8_MAX, "a bitmap byte");
}

static struct instr_value take_value(struct parser *p, uint64_t kind)
{
	struct instr_value value = {0};
	const char *colon = span_find_last(p->line, ':');
	struct span name = {p->line.data, colon ? (size_t)(colon - p->line.data) : 0};
	if (!colon ||
	    !span_to_decimal(span_trim(span_from(p->line, name.size + 1)), &value.count) ||
	    (kind == VALUE_MEMOP_SIZE && !span_to_decimal(span_trim(name), &value.value)) ||
	    !name.size) {
		refuse_line(p, kind == VALUE_MEMOP_SIZE ? "SIZE:COUNT" : "NAME:COUNT");
	} else if (kind != VALUE_MEMOP_SIZE && !span_equal(name, span_of(TEXT_UNKNOWN_TARGET))) {
		span_list *names = kind == VALUE_VTABLE ? &p->vtable_names : &p->target_names;
		*vector_push(names) = name;
		value.value = md5_name(name);
	}
	advance(p);
	return value;
}

static void take_kind(struct parser *p)
{
	uint64_t kind =
		take_number(p, span_to_decimal, VALUE_KINDS - 1, "a value kind from 0 to 2");
	uint32_t num_sites = take_count(p, span_to_decimal, "the number of sites");
	for (uint32_t i = 0; i < num_sites && !p->err->code; i++) {
		uint32_t count = take_count(p, span_to_decimal, "the number of values");
		struct instr_value *values = ARENA_ARRAY(p->arena, struct instr_value, count);
		for (uint32_t k = 0; k < count && !p->err->code; k++)
			values[k] = take_value(p, kind);
		*vector_push(&p->sites[kind]) = (struct instr_site){values, count, count};
	}
}

static void take_sites(struct parser *p, uint64_t num_kinds, struct instr_extras *extras)
{
	if (!num_kinds || num_kinds > VALUE_KINDS)
		refuse_line(p, "1 to 3 as the number of value kinds");
	advance(p);
	for (uint64_t i = 0; i < num_kinds && !p->err->code; i++)
		take_kind(p);
	for (size_t kind = 0; kind < VALUE_KINDS; kind++)
		extras->num_sites[kind] = (uint32_t)p->sites[kind].count;
	struct instr_site *site =
		ARENA_ARRAY(p->arena, struct instr_site, instr_sites_before(extras, VALUE_KINDS));
	extras->sites = site;
	for (size_t kind = 0; kind < VALUE_KINDS; p->sites[kind++].count = 0)
		for (size_t i = 0; i < p->sites[kind].count; i++)
			*site++ = p->sites[kind].items[i];
}

static struct instr_extras *take_extras(struct parser *p)
{
	struct instr_extras extras = {0};
	uint64_t num_kinds;
	if (span_starts_with(p->line, span_of("$")))
		take_bitmap(p, &extras);
	if (span_to_decimal(span_trim(p->line), &num_kinds) && num_kinds <= UINT32_MAX)
		take_sites(p, num_kinds, &extras);
	p->file->optional_parts |= instr_optional_parts(&extras);
	if (p->file->optional_parts)
		p->file->wanted_version = VERSION_WITH_EVERYTHING;
	if (!extras.bitmap_size && !instr_sites_before(&extras, VALUE_KINDS))
		return NULL;
	return arena_copy(p->arena, &extras, 1, sizeof extras);
}

static void take_record(struct parser *p)
{
	struct instr_record record = {.name = p->line.data, .name_size = (uint32_t)p->line.size};
	advance(p);
	record.hash = take_number(p, span_to_integer, UINT64_MAX, "a function hash");
	uint64_t line = p->lines.number;
	record.num_counters = take_count(p, span_to_decimal, "the number of counters");
	if (!record.num_counters)
		error_at_line(p->err, line, "a function needs at least one counter");
	record.counters = ARENA_ARRAY(p->arena, uint64_t, record.num_counters);
	for (size_t i = 0; i < record.num_counters && !p->err->code; i++) {
		record.counters[i] =
			take_number(p, span_to_decimal, UINT64_MAX, "a counter from 0 to 2^64-1");
	}
	record.extras = take_extras(p);
	if (!(p->file->profile.flags & INSTR_IR))
		instr_survey_add(&p->file->survey, record.hash);
	*vector_push(&p->records) = record;
}

static void hash_names(struct instr_record *records, size_t count)
{
	CLEANUP(memory_release) struct span *names = memory_alloc(count, sizeof *names);
	CLEANUP(memory_release) uint64_t *refs = memory_alloc(count, sizeof *refs);
	for (size_t i = 0; i < count; i++)
		names[i] = instr_name(&records[i]);
	md5_names(names, count, refs);
	for (size_t i = 0; i < count; i++)
		records[i].name_ref = refs[i];
}

bool instr_text_read(struct span text, struct arena *arena, struct instr_file *file,
                     struct error *err)
{
	*file = (struct instr_file){.encoding = INSTR_TEXT, .num_parts = 1};
	struct parser p = {
		.lines = lines_over(text, err), .arena = arena, .file = file, .err = err};
	advance(&p);
	while (!err->code && span_starts_with(p.line, span_of(":")))
		take_header_line(&p);
	while (!err->code && p.line.size)
		take_record(&p);

	struct instr_part *part = file->parts = ARENA_ZEROED(arena, struct instr_part, 1);
	ARENA_TAKE(arena, &p.records, &part->records, &part->num_records);
	ARENA_TAKE(arena, &p.target_names, &file->target_names, &file->num_target_names);
	ARENA_TAKE(arena, &p.vtable_names, &file->profile.vtable_names,
	           &file->profile.num_vtable_names);
	for (size_t kind = 0; kind < VALUE_KINDS; kind++)
		vector_free(&p.sites[kind]);
	hash_names(part->records, part->num_records);
	return !err->code;
}
