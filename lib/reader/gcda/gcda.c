// gcda_read walks the records twice: once to check their framing and count them, once to fill
// arrays of just that size.
#include "reader/gcda/gcda.h"

#include "format/encoding.h"
#include "format/gcda/gcda.h"
#include <inttypes.h>

#define COUNTER_SIZE 8
#define STREAM_PATH_LIMIT 4096
#define SUMMARY_WITH_SUMS_SIZE 36

struct record {
	uint32_t tag;
	size_t offset;
	uint64_t size; // Of the body, even if it is left out.
	bool is_omitted;
};

struct record_counts {
	size_t functions, linked_functions, summaries, unknown, values;
	uint32_t kinds; // A bit for each.
};

struct reader {
	struct cursor *c;
	const struct gcda_layout *layout;
	struct gcda_file *file;
	struct gcda_counters *free_counters;
	int64_t *free_values;
	size_t kinds_left; // The counter records that the current function still lacks.
	size_t expanded_zeros;
};

static bool is_counters_tag(uint32_t tag)
{
	return tag >= GCDA_TAG_FIRST_COUNTERS && tag < GCDA_TAG_COUNTERS_END;
}

static bool is_summary_tag(uint32_t tag)
{
	return tag == GCDA_TAG_OBJECT_SUMMARY || tag == GCDA_TAG_PROGRAM_SUMMARY;
}

// A tag has a byte for each level of nesting, from the top. The innermost one is odd.
static bool is_tag(uint32_t word)
{
	return word >> 24 && __builtin_ctz(word) % 8 == 0;
}

static uint32_t kind_number(uint32_t tag)
{
	return (tag - GCDA_TAG_FIRST_COUNTERS) / GCDA_TAG_COUNTERS_STEP;
}

// False at the end marker, which it takes; at the end of the bytes; and on failure.
static inline bool next_record(struct cursor *c, const struct gcda_layout *layout,
                               struct record *record)
{
	record->offset = c->pos;
	if (!cursor_left(c))
		return false;
	bool is_end = cursor_left(c) < 4 || !load_u32(c->data + c->pos, false);
	const uint8_t *head = cursor_take(c, is_end ? 1 : 2, 4, "a record's tag and length");
	if (is_end || !head)
		return false;
	record->tag = load_u32(head, c->swap);
	uint32_t length = load_u32(head + 4, c->swap);
	record->is_omitted = length >> 31 && layout->omits_zeros && is_counters_tag(record->tag);
	record->size = (uint64_t)(record->is_omitted ? -length : length) * gcda_length_unit(layout);
	return true;
}

static bool count_counters(struct reader *r, const struct record *record,
                           struct record_counts *counts)
{
	uint32_t number = kind_number(record->tag);
	if (number >= r->layout->num_kinds && r->layout->branch)
		r->layout = r->layout->branch;
	if (number >= r->layout->num_kinds ||
	    (record->tag - GCDA_TAG_FIRST_COUNTERS) % GCDA_TAG_COUNTERS_STEP)
		return error_at_offset(r->c->err, record->offset,
		                       "unknown counter kind for %s (tag 0x%08" PRIx32 ")",
		                       gcda_producer(r->file).text, record->tag);
	if (record->size % COUNTER_SIZE)
		return error_at_offset(r->c->err, record->offset,
		                       "a length of %" PRIu64 " bytes does not fit 8-byte counters",
		                       record->size);
	counts->kinds |= UINT32_C(1) << number;
	if (!record->is_omitted)
		counts->values += (size_t)(record->size / COUNTER_SIZE);
	return true;
}

// Clang puts its summaries last. So did GCC up to 4.6, but it never cut one short.
static bool shows_clang(const struct reader *r, const struct record *summary,
                        const struct record_counts *counts)
{
	return r->layout->ends_with_summaries ? summary->size < SUMMARY_WITH_SUMS_SIZE
	                                      : !counts->summaries && counts->functions;
}

// Leaves the cursor behind the end marker. Only a bare file, one without a summary, may lack it.
static bool count_records(struct reader *r, bool needs_end_marker, struct record_counts *counts)
{
	struct cursor *c = r->c;
	size_t start = c->pos;
	struct record record;
	while (next_record(c, r->layout, &record)) {
		if (!record.is_omitted && !cursor_take(c, record.size, 1, "a record"))
			return false;
		if (is_counters_tag(record.tag)) {
			count_counters(r, &record, counts);
		} else if (record.tag == GCDA_TAG_FUNCTION) {
			counts->functions++;
			counts->linked_functions += record.size > 0;
		} else if (is_summary_tag(record.tag)) {
			r->file->from_clang |= shows_clang(r, &record, counts);
			counts->summaries++;
		} else if (is_tag(record.tag)) {
			counts->unknown++;
		} else {
			error_at_offset(c->err, record.offset, "0x%08" PRIx32 " is no record's tag",
			                record.tag);
		}
	}
	bool has_end_marker = record.offset < c->pos;
	if (!has_end_marker && (needs_end_marker || counts->summaries || c->pos == start))
		return error_at_offset(c->err, c->pos, "truncated before the end marker");
	if (r->file->from_clang)
		cursor_u32(c, "the end marker");
	return cursor_ok(c);
}

static void allocate(struct reader *r, const struct record_counts *counts)
{
	struct gcda_file *file = r->file;
	for (uint32_t number = 0; number < r->layout->num_kinds; number++)
		if (counts->kinds >> number & 1)
			file->kinds[file->num_kinds++] = &r->layout->kinds[number];
	struct arena *arena = &file->arena;
	file->functions = ARENA_ARRAY(arena, struct gcda_function, counts->functions);
	file->programs = ARENA_ARRAY(arena, struct gcda_program, counts->summaries);
	file->unknown = ARENA_ARRAY(arena, struct gcda_unknown_record, counts->unknown);
	r->free_counters = ARENA_ARRAY(arena, struct gcda_counters,
	                               counts->linked_functions * file->num_kinds);
	r->free_values = ARENA_ARRAY(arena, int64_t, counts->values);
}

// The low word comes first in either byte order.
static int64_t load_counter(const uint8_t *bytes, bool swap)
{
	return (int64_t)(load_u32(bytes, swap) | (uint64_t)load_u32(bytes + 4, swap) << 32);
}

static int64_t take_counter(struct cursor *c, const char *what)
{
	const uint8_t *bytes = cursor_take(c, 1, COUNTER_SIZE, what);
	return bytes ? load_counter(bytes, c->swap) : 0;
}

static int64_t *take_values(struct reader *r, size_t count)
{
	const uint8_t *bytes = cursor_take(r->c, count, COUNTER_SIZE, "counters");
	if (!bytes)
		return NULL;
	int64_t *values = r->free_values;
	r->free_values += count;
	if (!HOST_IS_BIG_ENDIAN && !r->c->swap)
		return memcpy(values, bytes, count * COUNTER_SIZE);
	for (size_t i = 0; i < count; i++)
		values[i] = load_counter(bytes + i * COUNTER_SIZE, r->c->swap);
	return values;
}

static bool count_listed_sites(struct reader *r, const struct record *record,
                               struct gcda_counters *counters)
{
	if (record->is_omitted) {
		if (counters->count > GCDA_EXPANDED_ZEROS_LIMIT - r->expanded_zeros)
			return error_set(r->c->err, ERROR_UNSUPPORTED,
			                 "more than the limit of %d top-N counters are left out",
			                 GCDA_EXPANDED_ZEROS_LIMIT);
		r->expanded_zeros += counters->count;
		counters->values = ARENA_ZEROED(&r->file->arena, int64_t, counters->count);
	}
	for (size_t at = 0; counters->values && at < counters->count; counters->sites++) {
		size_t left = counters->count - at;
		if (left < 2 || (uint64_t)counters->values[at + 1] > (left - 2) / 2)
			return error_at_offset(r->c->err, record->offset,
			                       "a top-N site runs past the end of its record");
		size_t pairs = (size_t)counters->values[at + 1];
		if (pairs > GCDA_SITE_PAIRS_LIMIT)
			return error_set(r->c->err, ERROR_UNSUPPORTED,
			                 "a top-N site lists %zu values, past the limit of %d",
			                 pairs, GCDA_SITE_PAIRS_LIMIT);
		at += 2 + 2 * pairs;
	}
	return true;
}

static bool read_counters(struct reader *r, const struct record *record)
{
	const struct gcda_file *file = r->file;
	const struct gcda_kind *kind = &r->layout->kinds[kind_number(record->tag)];
	if (!r->kinds_left)
		return error_at_offset(r->c->err, record->offset,
		                       "these %s counters belong to no function", kind->name);
	const struct gcda_kind *expected = file->kinds[file->num_kinds - r->kinds_left--];
	if (kind != expected)
		return error_at_offset(r->c->err, record->offset,
		                       "%s counters stand where the %s counters should", kind->name,
		                       expected->name);
	struct gcda_counters *counters = r->free_counters++;
	*counters = (struct gcda_counters){.count = (size_t)(record->size / COUNTER_SIZE)};
	if (!record->is_omitted)
		counters->values = take_values(r, counters->count);
	size_t width = gcda_site_width(kind->rule);
	if (!width)
		return count_listed_sites(r, record, counters);
	counters->sites = width == 1 ? counters->count : counters->count / width;
	return counters->sites * width == counters->count ||
	       error_at_offset(r->c->err, record->offset,
	                       "%zu %s counters do not make whole sites of %zu", counters->count,
	                       kind->name, width);
}

static bool end_function(const struct reader *r, size_t offset)
{
	return !r->kinds_left ||
	       error_at_offset(r->c->err, offset, "%sa function lacks its %s counters",
	                       offset == r->c->size ? "truncated: " : "",
	                       r->file->kinds[r->file->num_kinds - r->kinds_left]->name);
}

static bool end_body(const struct cursor *body, const struct record *record, const char *what)
{
	return !cursor_left(body) ||
	       error_at_offset(body->err, record->offset, "%s has %zu bytes too many", what,
	                       cursor_left(body));
}

static bool read_function(struct reader *r, const struct record *record)
{
	if (!end_function(r, record->offset))
		return false;
	struct gcda_function *function = &r->file->functions[r->file->num_functions++];
	*function = (struct gcda_function){0};
	if (!record->size)
		return true;
	struct cursor body = cursor_section(r->c, record->size, "a function");
	const uint8_t *words =
		cursor_take(&body, r->layout->lacks_cfg_checksum ? 2 : 3, 4, "a function");
	if (!words)
		return false;
	function->ident = load_u32(words, body.swap);
	function->line_checksum = load_u32(words + 4, body.swap);
	function->cfg_checksum = r->layout->lacks_cfg_checksum ? 0 : load_u32(words + 8, body.swap);
	if (cursor_left(&body) && r->file->from_clang && !r->layout->has_object_summary)
		function->name = arena_copy_span(
			&r->file->arena, gcda_take_string(&body, r->layout, "a function's name"));
	function->counters = r->free_counters;
	r->kinds_left = r->file->num_kinds;
	return end_body(&body, record, "a function record");
}

static void read_histogram(struct cursor *body, struct arena *arena, struct gcda_program *program)
{
	uint32_t mask[GCDA_BUCKET_MASK_WORDS];
	for (size_t i = 0; i < GCDA_BUCKET_MASK_WORDS; i++)
		mask[i] = cursor_u32(body, "a histogram");
	struct gcda_bucket buckets[GCDA_BUCKETS];
	for (uint32_t index = 0; index < GCDA_BUCKETS && cursor_ok(body); index++) {
		if (!(mask[index / 32] >> index % 32 & 1))
			continue;
		struct gcda_bucket *bucket = &buckets[program->num_buckets++];
		bucket->index = index;
		bucket->counters = cursor_u32(body, "a histogram");
		bucket->min = take_counter(body, "a histogram");
		bucket->sum = take_counter(body, "a histogram");
	}
	program->buckets = arena_copy(arena, buckets, program->num_buckets, sizeof *buckets);
}

static void read_program(struct cursor *body, bool of_object, struct gcda_file *file)
{
	struct gcda_program *program = &file->programs[file->num_programs++];
	*program = (struct gcda_program){GCDA_NO_FIELDS, of_object};
	if (!cursor_left(body))
		return;
	program->extent = GCDA_RUNS_ONLY;
	program->checksum = cursor_u32(body, "a summary");
	program->counters = cursor_u32(body, "a summary");
	program->runs = cursor_u32(body, "a summary");
	if (!cursor_left(body))
		return;
	program->extent = GCDA_WITH_SUMS;
	program->sum_all = take_counter(body, "a summary");
	program->run_max = take_counter(body, "a summary");
	program->sum_max = take_counter(body, "a summary");
	if (!cursor_left(body))
		return;
	program->extent = GCDA_WITH_HISTOGRAM;
	read_histogram(body, &file->arena, program);
}

static bool read_summary(struct reader *r, const struct record *record)
{
	struct gcda_file *file = r->file;
	bool of_object = record->tag == GCDA_TAG_OBJECT_SUMMARY;
	if (r->layout->has_object_summary && (!of_object || file->has_object_summary))
		return error_at_offset(r->c->err, record->offset, "%s writes no such summary here",
		                       gcda_producer(file).text);
	struct cursor body = cursor_section(r->c, record->size, "a summary");
	if (r->layout->has_object_summary) {
		file->has_object_summary = true;
		file->runs = cursor_u32(&body, "a summary");
		file->sum_max = cursor_u32(&body, "a summary");
	} else {
		read_program(&body, of_object, file);
	}
	return end_body(&body, record, "a summary");
}

static void read_unknown(struct reader *r, const struct record *record)
{
	struct gcda_file *file = r->file;
	struct span body =
		arena_copy_span(&file->arena, cursor_span(r->c, record->size, "a record"));
	file->unknown[file->num_unknown++] =
		(struct gcda_unknown_record){record->tag, file->num_functions, body};
}

static bool read_records(struct reader *r)
{
	struct record record;
	while (next_record(r->c, r->layout, &record)) {
		if (is_counters_tag(record.tag))
			read_counters(r, &record);
		else if (record.tag == GCDA_TAG_FUNCTION)
			read_function(r, &record);
		else if (is_summary_tag(record.tag))
			read_summary(r, &record);
		else
			read_unknown(r, &record);
	}
	if (!cursor_ok(r->c) || !end_function(r, record.offset))
		return false;
	bool has_end_marker = record.offset < r->c->pos;
	return has_end_marker || r->file->num_kinds ||
	       error_at_offset(r->c->err, record.offset, "truncated before the first counters");
}

// Whether a tag and a length come next, and not a checksum and a tag.
static bool starts_with_record(const struct cursor *c)
{
	if (cursor_left(c) < 8)
		return false;
	uint32_t first = load_u32(c->data + c->pos, c->swap);
	return (first == GCDA_TAG_FUNCTION || first == GCDA_TAG_OBJECT_SUMMARY) &&
	       !is_tag(load_u32(c->data + c->pos + 4, c->swap));
}

static bool read_file(struct cursor *c, bool needs_end_marker, struct gcda_file *file)
{
	size_t start = c->pos;
	if (!gcda_take_magic(c, MAGIC_GCDA))
		return error_at_offset(c->err, start,
		                       "this is not the magic number of a .gcda file");
	file->big_endian = c->swap != HOST_IS_BIG_ENDIAN;
	struct reader r = {.c = c, .layout = gcda_take_version(c, &file->version), .file = file};
	if (!r.layout)
		return false;
	file->stamp = cursor_u32(c, "the stamp");
	file->has_gcc_11_layout = r.layout->has_checksum && starts_with_record(c);
	r.layout = gcda_file_layout(file);
	if (r.layout->has_checksum)
		file->checksum = cursor_u32(c, "the checksum");
	struct cursor records = *c;
	struct record_counts counts = {0};
	if (!count_records(&r, needs_end_marker, &counts))
		return false;
	allocate(&r, &counts);
	r.c = &records;
	return read_records(&r);
}

// Also true of a file that was cut inside its magic number.
static bool starts_as_gcda(struct span bytes)
{
	size_t size = MIN(bytes.size, 4);
	return !memcmp(bytes.data, "adcg", size) || !memcmp(bytes.data, "gcda", size);
}

bool gcda_read(struct span bytes, struct gcda_file *file, struct error *err)
{
	*file = (struct gcda_file){0};
	if (!bytes.size)
		return true;
	if (!starts_as_gcda(bytes) || detect_encoding(bytes) == ENCODING_SAMPLE_GCC)
		return detect_refuse(bytes, KIND_GCDA, err);
	struct cursor c = cursor_over(bytes, err);
	return read_file(&c, false, file);
}

bool gcda_read_stamp(struct span bytes, uint32_t magic, uint32_t *stamp)
{
	struct error err = {0};
	struct cursor c = cursor_over(bytes, &err);
	bool has_magic = gcda_take_magic(&c, magic);
	cursor_u32(&c, "the version");
	*stamp = cursor_u32(&c, "the stamp");
	return has_magic && cursor_ok(&c);
}

static bool take_expected(struct cursor *c, const uint32_t *words, size_t count)
{
	const uint8_t *bytes = cursor_take(c, count, sizeof *words, "a record");
	return bytes && !memcmp(bytes, words, count * sizeof *words);
}

#define TAKE_EXPECTED(c, ...) \
	take_expected(c, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

bool gcda_read_run(struct span bytes, const struct gcda_file *known, struct gcda_run *run)
{
	if (HOST_IS_BIG_ENDIAN || known->big_endian || known->from_clang || known->num_unknown ||
	    known->has_gcc_11_layout || !known->has_object_summary || known->num_kinds != 1 ||
	    known->kinds[0]->number)
		return false;
	const struct gcda_layout *layout = gcda_file_layout(known);
	uint32_t word = layout->counts_bytes ? 4 : 1; // Its length in a record.
	struct error ignored;
	ignored.code = ERROR_NONE;
	struct cursor c = cursor_over(bytes, &ignored);
	bool ok = TAKE_EXPECTED(&c, MAGIC_GCDA, known->version);
	run->stamp = cursor_u32(&c, "the stamp");
	ok = ok &&
	     (layout->has_checksum ? TAKE_EXPECTED(&c, known->checksum)
	                           : run->stamp == known->stamp) &&
	     TAKE_EXPECTED(&c, GCDA_TAG_OBJECT_SUMMARY, 2 * word);
	run->runs = cursor_u32(&c, "a summary");
	run->sum_max = cursor_u32(&c, "a summary");
	for (size_t f = 0; ok && f < known->num_functions; f++) {
		const struct gcda_function *function = &known->functions[f];
		if (!function->counters ||
		    !TAKE_EXPECTED(&c, GCDA_TAG_FUNCTION, 3 * word, function->ident,
		                   function->line_checksum, function->cfg_checksum,
		                   GCDA_TAG_FIRST_COUNTERS))
			return false;
		size_t count = function->counters->count;
		uint32_t length = cursor_u32(&c, "a record's length");
		bool is_omitted = length >> 31 && layout->omits_zeros;
		ok = (is_omitted ? 0U - length : length) == (uint64_t)count * 2 * word;
		run->arcs[f] = is_omitted ? NULL : cursor_take(&c, count, COUNTER_SIZE, "counters");
	}
	return ok && TAKE_EXPECTED(&c, 0);
}

bool gcda_check_arcs(const struct gcda_file *file, struct error *err)
{
	for (size_t f = 0; f < file->num_functions; f++) {
		struct gcda_counters arcs = gcda_arcs(file, &file->functions[f]);
		for (size_t i = 0; arcs.values && i < arcs.count; i++)
			if (arcs.values[i] < 0)
				return error_set(err, ERROR_MALFORMED,
				                 "arc counter %zu of function %" PRIu32
				                 " is %" PRId64 ", below zero",
				                 i, file->functions[f].ident, arcs.values[i]);
	}
	return true;
}

bool gcda_read_stream_entry(struct cursor *c, struct span *path, struct gcda_file *file)
{
	*file = (struct gcda_file){0};
	size_t start = c->pos;
	if (!gcda_take_magic(c, MAGIC_GCDA_STREAM))
		return error_at_offset(
			c->err, start,
			"no entry of a .gcda stream starts here: the magic is wrong");
	uint32_t version;
	gcda_take_version(c, &version);
	struct span name = cursor_span(c, cursor_u32(c, "a file name's length"), "a file name");
	if (!name.data)
		return false;
	*path = (struct span){name.data, strnlen(name.data, name.size)};
	// The name says where to write, so it may not lead to any other sort of file.
	if (name.size != path->size + 1 || name.size > STREAM_PATH_LIMIT ||
	    !span_ends_with(*path, span_of(".gcda")))
		return error_at_offset(c->err, start, "this entry does not name a .gcda file");
	return read_file(c, true, file);
}
