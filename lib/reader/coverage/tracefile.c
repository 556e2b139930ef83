#include "reader/coverage/tracefile.h"

#include "io/text.h"
#include <stdlib.h>

#define MD5_SIZE ((size_t)16)
#define LONGEST_PLAIN_RECORD 40 // "BRDA:" and four numbers of eight bytes.

struct parser {
	struct tracefile *file;
	struct lines lines;
	struct span test;
	struct coverage_source *source; // Of the open section, or NULL.
	// These last for one section.
	size_t next_function; // The one that an FNDA record is likeliest to name.
	VECTOR(struct coverage_function) places; // Of FNL records.
	struct table place_by_number;
	struct table next_branch_by_line; // Of BA records: indexes into next_branch.
	VECTOR(uint32_t) next_branch;
};

// Takes digits and the comma after them off the start of rest.
static inline bool take_number(struct span *rest, uint32_t *number)
{
	uint64_t value = 0;
	size_t size = 0;
	for (uint8_t digit;
	     size < rest->size && (digit = (uint8_t)(rest->data[size] - '0')) < 10;) {
		value = value * 10 + digit;
		size++;
		if (value > UINT32_MAX)
			return false;
	}
	if (!size || (size < rest->size && rest->data[size] != ','))
		return false;
	*number = (uint32_t)value;
	*rest = span_from(*rest, MIN(size + 1, rest->size));
	return true;
}

// Perl prints a large sum as 3.68934881474191e+19, and racing threads leave negative counts.
static bool parse_unusual_count(struct parser *p, struct span text, uint64_t *count)
{
	char digits[64] = {0}, *end;
	if (!text.size || text.size >= sizeof digits)
		return false;
	memcpy(digits, text.data, text.size);
	double value = strtod(digits, &end);
	if (end != digits + text.size || strspn(digits, "0123456789.eE+-") != text.size)
		return false;
	if (value < 0 && !p->file->negative_count_line)
		p->file->negative_count_line = p->lines.number;
	*count = value < 0 ? 0 : value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
	return value < 0 || *count || value == 0;
}

static inline bool take_count(struct parser *p, struct span *rest, uint64_t *count)
{
	uint32_t small;
	if (take_number(rest, &small)) {
		*count = small;
		return true;
	}
	struct span text;
	span_split(rest, ',', &text);
	return span_to_decimal(text, count) || parse_unusual_count(p, text, count);
}

// gcovr spells the digest in hex, and everyone else in base64 without padding.
static struct span digest_in_base64(struct span text, struct arena *arena)
{
	static const char alphabet[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	static const char hex[] = "0123456789abcdef";
	if (text.size != 2 * MD5_SIZE)
		return text;
	char *digest = arena_alloc(arena, text.size, 1);
	size_t size = 0;
	uint32_t bits = 0, num_bits = 0;
	for (size_t i = 0; i <= text.size; i++) { // One more digit, a 0, fills the last letter.
		const char *digit = i < text.size ? strchr(hex, text.data[i] | ' ') : hex;
		if (!digit)
			return text;
		bits = (bits & 63) << 4 | (uint32_t)(digit - hex);
		num_bits += 4;
		if (num_bits >= 6) {
			num_bits -= 6;
			digest[size++] = alphabet[bits >> num_bits & 63];
		}
	}
	return (struct span){digest, size};
}

static inline bool read_line(struct parser *p, struct span rest)
{
	struct coverage_line line;
	if (!take_number(&rest, &line.line) || !take_count(p, &rest, &line.count))
		return false;
	*vector_push(&p->source->lines) = line;
	if (rest.size)
		*vector_push(&p->source->checksums) = (struct coverage_checksum){
			line.line, digest_in_base64(rest, &p->source->arena)};
	return true;
}

static bool add_function(struct parser *p, struct coverage_function function, struct span name)
{
	function.name = name;
	*vector_push(&p->source->functions) = function;
	return name.size;
}

static bool read_function(struct parser *p, struct span rest)
{
	struct coverage_function function = {0};
	if (!take_number(&rest, &function.line))
		return false;
	struct span name = rest;
	uint32_t end_line;
	if (!take_number(&name, &end_line) || !name.size)
		return add_function(p, function, rest);
	p->file->coverage.is_lcov2 = true;
	function.end_line = end_line;
	return add_function(p, function, name);
}

static bool read_function_count(struct parser *p, struct span rest)
{
	struct coverage_function function = {0};
	if (!take_count(p, &rest, &function.count))
		return false;
	if (p->next_function >= p->source->functions.count)
		return add_function(p, function, rest);
	struct coverage_function *next = &p->source->functions.items[p->next_function++];
	if (next->count || !span_equal(next->name, rest))
		return add_function(p, function, rest);
	next->count = function.count;
	return true;
}

static bool read_function_place(struct parser *p, struct span rest)
{
	struct coverage_function place = {0};
	uint32_t number, index = (uint32_t)p->places.count;
	if (!take_number(&rest, &number) || !take_number(&rest, &place.line) ||
	    (rest.size && !take_number(&rest, &place.end_line)))
		return false;
	p->file->coverage.is_lcov2 = true;
	*vector_push(&p->places) = place;
	return !rest.size && table_intern(&p->place_by_number, number, index) == index;
}

static bool read_function_at_place(struct parser *p, struct span rest)
{
	uint32_t number;
	if (!take_number(&rest, &number))
		return false;
	uint32_t index = table_get(&p->place_by_number, number);
	if (index == TABLE_ABSENT)
		return error_at_line(p->lines.err, p->lines.number,
		                     "no FNL record before this one has the number %u", number);
	struct coverage_function function = p->places.items[index];
	return take_count(p, &rest, &function.count) && add_function(p, function, rest);
}

// The id may be any text, with commas too.
static bool take_branch_label(struct parser *p, struct span *rest, const char **label)
{
	size_t size = rest->size;
	while (size && rest->data[size - 1] != ',')
		size--;
	if (size < 2 || memchr(rest->data, '\0', size))
		return false;
	*label = arena_copy_span(&p->source->arena, (struct span){rest->data, size - 1}).data;
	*rest = span_from(*rest, size);
	return true;
}

static inline bool take_branch_count(struct parser *p, struct span rest,
                                     struct coverage_branch *branch)
{
	if (rest.size != 1 || rest.data[0] != '-')
		return take_count(p, &rest, &branch->count) && !rest.size;
	branch->flags |= BRANCH_UNREACHED;
	return true;
}

static inline bool read_branch(struct parser *p, struct span rest)
{
	struct coverage_branch branch = {0};
	if (!take_number(&rest, &branch.line))
		return false;
	if (span_take_prefix(&rest, "e"))
		branch.flags = BRANCH_EXCEPTION;
	else if (span_take_prefix(&rest, "f"))
		branch.flags = BRANCH_FALL_THROUGH;
	if (span_take_prefix(&rest, "U"))
		branch.flags |= BRANCH_IGNORED;
	p->file->coverage.is_lcov2 |= branch.flags != 0;
	if (!take_number(&rest, &branch.block))
		return false;
	struct span count = rest;
	if (!take_number(&count, &branch.id) || !take_branch_count(p, count, &branch)) {
		branch.id = 0;
		if (!take_branch_label(p, &rest, &branch.label) ||
		    !take_branch_count(p, rest, &branch))
			return false;
		p->file->coverage.is_lcov2 = true;
	}
	*vector_push(&p->source->branches) = branch;
	return true;
}

// Bazel's record for the next branch of a line: 0 is unreached, 1 not taken and 2 taken.
static bool read_bazel_branch(struct parser *p, struct span rest)
{
	uint32_t line, state;
	if (!take_number(&rest, &line) || !take_number(&rest, &state) || rest.size || state > 2)
		return false;
	uint32_t at = table_intern(&p->next_branch_by_line, line, (uint32_t)p->next_branch.count);
	if (at == p->next_branch.count)
		*vector_push(&p->next_branch) = 0;
	*vector_push(&p->source->branches) =
		(struct coverage_branch){.line = line,
	                                 .id = p->next_branch.items[at]++,
	                                 .flags = state ? 0 : BRANCH_UNREACHED,
	                                 .count = state == 2};
	return true;
}

static bool read_condition(struct parser *p, struct span rest)
{
	struct coverage_condition condition = {0};
	if (!take_number(&rest, &condition.line))
		return false;
	condition.ignored = span_take_prefix(&rest, "U");
	if (!take_number(&rest, &condition.size))
		return false;
	condition.outcome = span_take_prefix(&rest, "t");
	if ((!condition.outcome && !span_take_prefix(&rest, "f")) ||
	    !span_take_prefix(&rest, ",") || !take_count(p, &rest, &condition.count) ||
	    !take_number(&rest, &condition.index))
		return false;
	condition.label = rest.size ? arena_copy_span(&p->source->arena, rest).data : NULL;
	p->file->coverage.is_lcov2 = true;
	*vector_push(&p->source->conditions) = condition;
	return true;
}

// Totals are computed anew from the records, and a source's version is not kept.
static bool skip_record(struct parser *p, struct span rest)
{
	(void)p, (void)rest;
	return true;
}

static const struct record {
	const char *word;
	bool (*read)(struct parser *p, struct span rest);
	const char *form;
} records[] = {
	{"DA", read_line, "LINE,COUNT[,CHECKSUM]"},
	{"BRDA", read_branch, "LINE,BLOCK,ID,COUNT"},
	{"FN", read_function, "LINE,[END,]NAME"},
	{"FNDA", read_function_count, "COUNT,NAME"},
	{"FNL", read_function_place, "NUMBER,LINE[,END], with each number once"},
	{"FNA", read_function_at_place, "NUMBER,COUNT,NAME"},
	{"MCDC", read_condition, "LINE,SIZE,t|f,COUNT,INDEX,TEXT"},
	{"BA", read_bazel_branch, "LINE,0|1|2"},
	{"LF", skip_record},
	{"LH", skip_record},
	{"FNF", skip_record},
	{"FNH", skip_record},
	{"BRF", skip_record},
	{"BRH", skip_record},
	{"MCF", skip_record},
	{"MCH", skip_record},
	{"VER", skip_record},
};

static bool is_word_letter(char c)
{
	return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

static void set_test(struct parser *p, struct span name)
{
	char *test = arena_copy(&p->file->coverage.arena, name.data, name.size, 1);
	for (size_t i = 0; i < name.size; i++)
		if (!is_word_letter(test[i]))
			test[i] = '_';
	p->test = (struct span){test, name.size};
}

static bool open_section(struct parser *p, struct span path)
{
	if (p->source)
		return error_at_line(
			p->lines.err, p->lines.number,
			"a section starts inside that of %.*s; were a truncated file and "
			"another joined?",
			SPAN_ARG(p->source->path));
	if (!path.size || memchr(path.data, '\0', path.size))
		return error_at_line(p->lines.err, p->lines.number, "SF: has no valid path");
	p->source = coverage_source_for(&p->file->coverage, p->test, path);
	p->next_function = p->source->functions.count;
	return true;
}

static void close_section(struct parser *p)
{
	p->source = NULL;
	vector_free(&p->places);
	vector_free(&p->next_branch);
	table_free(&p->place_by_number);
	table_free(&p->next_branch_by_line);
}

static bool is_word(struct span text, const char *word)
{
	return span_equal_in_any_case(text, span_of(word));
}

static bool read_any_record(struct parser *p, struct span line)
{
	struct error *err = p->lines.err;
	line = span_trim(text_without_bom(line)); // Files that were joined keep their marks.
	if (!line.size || line.data[0] == '#')
		return true;
	size_t size = 0;
	while (size < line.size && is_word_letter(line.data[size]))
		size++;
	struct span word = {line.data, size}, rest = span_from(line, size);
	if (p->source && is_word(line, "end_of_record")) {
		close_section(p);
		return true;
	}
	if (!size || !span_take_prefix(&rest, ":"))
		return error_at_line(err, p->lines.number, "'%.*s' is no record%s", SPAN_ARG(line),
		                     p->lines.rest.size ? "" : "; is the file truncated?");
	if (is_word(word, "SF"))
		return open_section(p, rest);
	if (is_word(word, "TN")) {
		set_test(p, rest);
		return true;
	}
	for (const struct record *record = records; record < records + COUNT_OF(records);
	     record++) {
		if (!is_word(word, record->word))
			continue;
		if (!p->source)
			return error_at_line(
				err, p->lines.number,
				"%s: is outside a section, which starts with SF:", record->word);
		return record->read(p, rest) ||
		       error_at_line(err, p->lines.number, "'%.*s' is not %s:%s%s", SPAN_ARG(line),
		                     record->word, record->form,
		                     p->lines.rest.size ? "" : "; is the file truncated?");
	}
	if (!p->file->unknown_record_line) {
		p->file->unknown_record_line = p->lines.number;
		p->file->unknown_record = word;
	}
	return true;
}

// If one of these is malformed, read_any_record says how.
static inline bool read_common_record(struct parser *p, struct span line)
{
	if (span_take_prefix(&line, "FN:"))
		return read_function(p, line);
	if (span_take_prefix(&line, "FNDA:"))
		return read_function_count(p, line);
	if (span_take_prefix(&line, "DA:"))
		return read_line(p, line);
	return span_take_prefix(&line, "BRDA:") && read_branch(p, line);
}

// Takes one to seven digits and the given byte after them, without a branch on their number. Each
// step joins the neighbouring groups of digits.
static inline bool take_short_number(const char **at, char end, uint32_t *number)
{
	const uint64_t ones = UINT64_MAX / 255;
	uint64_t digits = load_u64(*at, HOST_IS_BIG_ENDIAN) ^ ones * '0';
	uint64_t others = ((digits + ones * (0x80 - 10)) | digits) & ones * 0x80;
	size_t size = (size_t)__builtin_ctzll(others | UINT64_C(1) << 63) / 8;
	if (!size || (*at)[size] != end)
		return false;
	digits <<= 64 - 8 * size;
	digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*number = (uint32_t)(digits * 10000 + (digits >> 32));
	*at += size + 1;
	return true;
}

// These two give the start of the next record, or NULL.

static inline const char *read_plain_line(struct coverage_source *source, const char *at)
{
	uint32_t line, count;
	if (!take_short_number(&at, ',', &line) || !take_short_number(&at, '\n', &count))
		return NULL;
	*vector_push(&source->lines) = (struct coverage_line){line, count};
	return at;
}

static inline const char *read_plain_branch(struct coverage_source *source, const char *at)
{
	uint32_t line, block, id, count = 0;
	if (!take_short_number(&at, ',', &line) || !take_short_number(&at, ',', &block) ||
	    !take_short_number(&at, ',', &id))
		return NULL;
	bool is_unreached = !memcmp(at, "-\n", 2);
	if (!is_unreached && !take_short_number(&at, '\n', &count))
		return NULL;
	*vector_push(&source->branches) = (struct coverage_branch){
		line, block, id, .flags = is_unreached ? BRANCH_UNREACHED : 0, .count = count};
	return is_unreached ? at + 2 : at;
}

// Nine records in ten are lines and branches that hold only small numbers. It stops at any other.
static void read_plain_records(struct parser *p)
{
	const char *at = p->lines.rest.data, *end = at + p->lines.rest.size;
	uint64_t taken = 0;
	for (const char *next; end - at >= LONGEST_PLAIN_RECORD; at = next, taken++) {
		next = !memcmp(at, "DA:", 3)     ? read_plain_line(p->source, at + 3)
		       : !memcmp(at, "BRDA:", 5) ? read_plain_branch(p->source, at + 5)
		                                 : NULL;
		if (!next)
			break;
	}
	p->lines.rest = (struct span){at, (size_t)(end - at)};
	p->lines.number += taken;
}

static bool check_digests(const struct coverage_source *source, struct error *err)
{
	for (size_t i = 0; i < source->checksums.count; i++)
		if (!source->checksums.items[i].digest.size)
			return error_set(
				err, ERROR_INCOMPATIBLE,
				"it has two checksums for %.*s:%u, so it mixes two versions "
				"of that source",
				SPAN_ARG(source->path), source->checksums.items[i].line);
	return true;
}

bool tracefile_read(struct span text, struct tracefile *file, struct error *err)
{
	struct parser p = {.file = file, .lines = lines_over(text, err), .test = span_of("")};
	for (struct span line; lines_next(&p.lines, &line);) {
		if (!p.source || !read_common_record(&p, span_trim(line)))
			read_any_record(&p, line);
		if (p.source && p.lines.terminator == '\n')
			read_plain_records(&p);
	}
	if (p.source)
		error_at_line(err, p.lines.number,
		              "truncated inside the section of %.*s; write or copy it again",
		              SPAN_ARG(p.source->path));
	close_section(&p);
	for (size_t i = 0; i < file->coverage.sources.count && !err->code; i++) {
		coverage_source_sort(&file->coverage.sources.items[i]);
		check_digests(&file->coverage.sources.items[i], err);
	}
	return !err->code;
}
