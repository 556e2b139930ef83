// html_source.c: the data of one source's page.
#include "report/coverage/html.h"

#include "hash/md5.h"
#include "model/coverage/source_path.h"
#include "report/html/html.h"
#include "symbol/demangle.h"

#define COMPARED_DIGITS 10 // Of a checksum in base 64. md5_name gives no more.

typedef VECTOR(struct span) text_lines;

// As compilers count them: each ends in LF, CRLF or CR.
static text_lines split_lines(struct span text)
{
	text_lines lines = {0};
	while (text.size) {
		struct span line;
		span_split(&text, '\n', &line);
		line.size -= line.size && line.data[line.size - 1] == '\r';
		while (span_split(&line, '\r', vector_push(&lines))) {
		}
	}
	return lines;
}

// lcov's checksum is the line's MD5 in base 64.
static bool fits_checksum(struct span line, struct span checksum)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char start[COMPARED_DIGITS];
	uint64_t bits = __builtin_bswap64(md5_name(line));
	for (size_t i = 0; i < sizeof start; i++, bits <<= 6)
		start[i] = digits[bits >> 58];
	return span_starts_with(checksum, (struct span){start, sizeof start});
}

// The region of a file that a function includes ends at the start of the line after its last.
static bool reaches_past_end(const struct coverage_source *source, size_t num_lines)
{
	uint32_t last = source->lines.count ? source->lines.items[source->lines.count - 1].line : 0;
	for (size_t i = 0; last == num_lines + 1 && i < source->regions.count; i++)
		if (source->regions.items[i].end_line == last &&
		    source->regions.items[i].end_column == 1)
			return false;
	return last > num_lines;
}

// NULL if nothing proves that the text differs from the one that was compiled.
static const char *why_changed(const struct coverage_source *source, const text_lines *text)
{
	if (reaches_past_end(source, text->count))
		return "it has fewer lines than were counted";
	for (size_t i = 0; i < source->checksums.count; i++) {
		const struct coverage_checksum *checksum = &source->checksums.items[i];
		size_t index = (size_t)checksum->line - 1;
		if (index < text->count && checksum->digest.size &&
		    !fits_checksum(text->items[index], checksum->digest))
			return "a line does not fit its checksum";
	}
	return NULL;
}

static enum source_fault put_text(struct json *json, const struct coverage_source *source)
{
	CLEANUP(input_close) struct input in = {0};
	struct error err = {0};
	bool is_there = source_text_open(&in, coverage_source_place(source), &err);
	CLEANUP(vector_free) text_lines text = split_lines(is_there ? in.bytes : span_of(""));
	const char *reason = is_there ? why_changed(source, &text) : err.cause;
	json_string(json, "reason", reason);
	json_begin_array(json, "text");
	for (size_t i = 0; i < text.count; i++) {
		json_begin_item(json, NULL);
		// So that grep finds a line, and not the whole file.
		buffer_put_char(json->out, '\n');
		json_put_quoted(json->out, text.items[i]);
	}
	json_end_array(json);
	if (reason)
		return is_there ? SOURCE_HAS_CHANGED : SOURCE_IS_MISSING;
	bool is_newer = source->built_ns && in.file.modified_ns > source->built_ns;
	return is_newer ? SOURCE_IS_NEWER : SOURCE_IS_SOUND;
}

static void put_numbers(struct json *json, const uint32_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_number(json, NULL, numbers[i]);
}

void coverage_html_put_ranges(struct json *json, const char *key, const line_ranges *ranges)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < ranges->count; i++)
		put_numbers(json, (uint32_t[]){ranges->items[i].first, ranges->items[i].last}, 2);
	json_end_array(json);
}

static void put_lines(struct json *json, const struct coverage_source *source)
{
	json_begin_array(json, "lines");
	for (size_t i = 0; i < source->lines.count; i++) {
		json_number(json, NULL, source->lines.items[i].line);
		html_count(json, NULL, source->lines.items[i].count);
	}
	json_end_array(json);
	json_begin_array(json, "unrun");
	for (size_t i = 0; i < source->unrun_stretches.count; i++) {
		const struct coverage_range *part = &source->unrun_stretches.items[i];
		const uint32_t ends[] = {part->line, part->column, part->end_line,
		                         part->end_column};
		put_numbers(json, ends, COUNT_OF(ends));
	}
	json_end_array(json);
	coverage_html_put_ranges(json, "excluded", &source->excluded);
	coverage_html_put_ranges(json, "changed", &source->changed);
	coverage_html_put_ranges(json, "lost", &source->lost);
}

static void put_outcome(struct json *json, const uint32_t *place, size_t place_size, uint64_t count,
                        const char *label)
{
	json_begin_array(json, NULL);
	put_numbers(json, place, place_size);
	html_count(json, NULL, count);
	if (label)
		json_string(json, NULL, label);
	json_end_array(json);
}

static void put_outcomes(struct json *json, const struct coverage_source *source)
{
	json_begin_array(json, "branches");
	for (size_t i = 0; i < source->branches.count; i++) {
		const struct coverage_branch *branch = &source->branches.items[i];
		const uint32_t place[] = {branch->line, branch->column, branch->flags};
		put_outcome(json, place, COUNT_OF(place), branch->count, branch->label);
	}
	json_end_array(json);
	json_begin_array(json, "conditions");
	for (size_t i = 0; i < source->conditions.count; i++) {
		const struct coverage_condition *one = &source->conditions.items[i];
		const uint32_t place[] = {one->line,  one->column_line, one->column,
		                          one->index, one->outcome,     one->ignored};
		put_outcome(json, place, COUNT_OF(place), one->count, one->label);
	}
	json_end_array(json);
}

// For each of the source's lines and for their end, how many before it ran.
static uint32_t *count_run_lines(const struct coverage_source *source)
{
	uint32_t *run_before = memory_zeroed(source->lines.count + 1, sizeof *run_before);
	for (size_t i = 0; i < source->lines.count; i++)
		run_before[i + 1] = run_before[i] + (source->lines.items[i].count != 0);
	return run_before;
}

static size_t count_lines_below(const struct coverage_source *source, uint64_t line)
{
	size_t low = 0, high = source->lines.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (source->lines.items[middle].line < line)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

// The functions that start on one line.
struct function_group {
	struct buffer name; // Of the first.
	uint32_t line, end_line;
	uint64_t count;
};

// A function whose end is unknown is taken to reach to the next one.
static void put_group(struct json *json, const struct coverage_source *source,
                      const uint32_t *run_before, const struct function_group *group,
                      uint64_t next_line)
{
	bool has_end = group->end_line >= group->line;
	size_t first = count_lines_below(source, group->line);
	size_t end = count_lines_below(source, has_end ? (uint64_t)group->end_line + 1 : next_line);
	end = group->line ? end : first;
	json_begin_array(json, NULL);
	json_number(json, NULL, group->line);
	json_span(json, NULL, buffer_span(&group->name));
	html_count(json, NULL, group->count);
	json_number(json, NULL, run_before[end] - run_before[first]);
	json_number(json, NULL, end - first);
	json_end_array(json);
}

static void put_functions(struct json *page, struct json *groups,
                          const struct coverage_source *source)
{
	CLEANUP(memory_release)
	const struct coverage_function **functions = coverage_functions_by_line(source);
	CLEANUP(memory_release) uint32_t *run_before = count_run_lines(source);
	CLEANUP(buffer_free) struct buffer name = {0};
	struct function_group group = {0};
	json_begin_array(page, "functions");
	json_begin_array(groups, NULL);
	for (size_t i = 0; i < source->functions.count; i++) {
		const struct coverage_function *function = functions[i];
		name.size = 0;
		if (!demangle_put(&name, function->name))
			buffer_put_span(&name, function->name);
		json_begin_array(page, NULL);
		json_number(page, NULL, function->line);
		json_span(page, NULL, buffer_span(&name));
		html_count(page, NULL, function->count);
		json_end_array(page);
		if (!group.line || group.line != function->line) {
			group = (struct function_group){group.name, function->line};
			group.name.size = 0;
			buffer_put_span(&group.name, buffer_span(&name));
		}
		group.end_line = MAX(group.end_line, function->end_line);
		group.count = saturating_sum(group.count, function->count);
		uint64_t next_line =
			i + 1 < source->functions.count ? functions[i + 1]->line : UINT64_MAX;
		if (!group.line || next_line != group.line)
			put_group(groups, source, run_before, &group, next_line);
	}
	buffer_free(&group.name);
	json_end_array(groups);
	json_end_array(page);
}

enum source_fault coverage_html_put_source(const struct coverage_source *source, struct json *page,
                                           struct json *functions)
{
	json_begin_object(page, NULL);
	enum source_fault fault = put_text(page, source);
	put_lines(page, source);
	put_outcomes(page, source);
	put_functions(page, functions, source);
	json_end_object(page);
	return fault;
}
