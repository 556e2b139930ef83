#include "format/encoding.h"

#include "base/cursor.h"
#include "format/sample/sample.h"
#include "io/text.h"
#include <ctype.h>

#define AUTOFDO_TAG_AT 12
#define LFS_POINTER "version https://git-lfs"

static bool starts_with_u64(struct span bytes, uint64_t magic)
{
	return bytes.size >= 8 &&
	       (load_u64(bytes.data, false) == magic || load_u64(bytes.data, true) == magic);
}

static bool starts_with_u32(struct span bytes, uint32_t magic)
{
	return bytes.size >= 4 &&
	       (load_u32(bytes.data, false) == magic || load_u32(bytes.data, true) == magic);
}

static bool is_autofdo(struct span bytes)
{
	if (!span_starts_with(bytes, span_of("adcg")) || bytes.size < AUTOFDO_TAG_AT + 4)
		return false;
	uint32_t tag = load_u32(bytes.data + AUTOFDO_TAG_AT, HOST_IS_BIG_ENDIAN);
	return tag == AFDO_TAG_NAMES || tag == AFDO_TAG_SUMMARY;
}

static enum encoding detect_binary(struct span bytes)
{
	if (starts_with_u64(bytes, MAGIC_INSTR_RAW_64) ||
	    starts_with_u64(bytes, MAGIC_INSTR_RAW_32))
		return ENCODING_INSTR_RAW;
	uint64_t first = bytes.size >= 8 ? load_u64(bytes.data, HOST_IS_BIG_ENDIAN) : 0;
	if (first == MAGIC_INSTR_INDEXED)
		return ENCODING_INSTR_INDEXED;
	if (first == MAGIC_MEMPROF_RAW)
		return ENCODING_MEMPROF_RAW;
	if (starts_with_u64(bytes, MAGIC_PERF))
		return ENCODING_PERF;
	// Text may start with "gcda" too, but has no zero byte.
	if (starts_with_u32(bytes, MAGIC_GCDA) &&
	    (bytes.size <= 16 || memchr(bytes.data, 0, MIN(bytes.size, 64))))
		return is_autofdo(bytes) ? ENCODING_SAMPLE_GCC : ENCODING_GCDA;
	struct error ignored; // Too large to zero for every file.
	ignored.code = ERROR_NONE;
	struct cursor c = cursor_over((struct span){bytes.data, MIN(bytes.size, 9)}, &ignored);
	switch (cursor_uleb(&c, "the magic")) {
	case MAGIC_SAMPLE_BINARY:
		return ENCODING_SAMPLE_BINARY;
	case MAGIC_SAMPLE_EXTENSIBLE:
		return ENCODING_SAMPLE_EXTENSIBLE;
	case MAGIC_SAMPLE_COMPACT:
		return ENCODING_SAMPLE_COMPACT;
	default:
		return ENCODING_UNKNOWN;
	}
}

// Takes ":NUMBER" off the end.
static bool strip_number(struct span *line)
{
	size_t size = line->size;
	while (size && line->data[size - 1] >= '0' && line->data[size - 1] <= '9')
		size--;
	bool found = size && size < line->size && line->data[size - 1] == ':';
	line->size = found ? size - 1 : 0;
	return found;
}

// The next line that is neither blank nor a comment; empty at the end.
static struct span next_content(struct lines *lines)
{
	for (struct span line; lines_next(lines, &line);) {
		struct span trimmed = span_trim(line);
		if (trimmed.size && trimmed.data[0] != '#')
			return line;
	}
	return (struct span){"", 0};
}

// NAME:TOTAL:HEAD.
static bool is_sample_header(struct span line)
{
	bool has_head = strip_number(&line), has_total = strip_number(&line);
	return has_head && has_total && line.size && line.data[0] != ' ';
}

// Such as ":ir".
static bool is_instr_flag(struct span line)
{
	for (size_t i = 1; i < line.size; i++)
		if (!isalpha((unsigned char)line.data[i]) && line.data[i] != '_')
			return false;
	return line.size > 1 && line.data[0] == ':';
}

static bool starts_tracefile(struct span line)
{
	line.size = MIN(line.size, strlen("TN:"));
	return span_equal_in_any_case(line, span_of("TN:")) ||
	       span_equal_in_any_case(line, span_of("SF:"));
}

static enum encoding detect_text(struct span bytes)
{
	struct error ignored = {0};
	struct lines lines = lines_over(bytes, &ignored);
	struct span first = next_content(&lines);
	if (span_starts_with(first, span_of("---")))
		return ENCODING_MEMPROF_YAML;
	if (is_sample_header(first))
		return ENCODING_SAMPLE_TEXT;
	if (is_instr_flag(span_trim(first)))
		return ENCODING_INSTR_TEXT;
	// Otherwise a function's name is followed by its hash and its number of counters.
	uint64_t number;
	bool has_hash = span_to_integer(span_trim(next_content(&lines)), &number);
	if (has_hash && span_to_integer(span_trim(next_content(&lines)), &number))
		return ENCODING_INSTR_TEXT;
	return starts_tracefile(span_trim(first)) ? ENCODING_TRACEFILE : ENCODING_OTHER_TEXT;
}

// Its first 8 bytes are UTF-8, without a control character.
static bool starts_as_text(struct span bytes)
{
	for (struct span rest = bytes; rest.size && bytes.size - rest.size < 8;) {
		uint32_t code = text_take_character(&rest);
		bool is_control = (code < ' ' && (code < '\t' || code > '\r')) || code == 0x7f;
		if (is_control || code == TEXT_NO_CHARACTER)
			return false;
	}
	return true;
}

enum encoding detect_encoding(struct span bytes)
{
	if (!bytes.size)
		return ENCODING_EMPTY;
	enum encoding encoding = detect_binary(bytes);
	if (encoding || !starts_as_text(bytes) || span_starts_with(bytes, span_of(LFS_POINTER)))
		return encoding;
	encoding = detect_text(bytes);
	// Some magics, such as that of a .gcno file, are text. A sample profile's first line is
	// proof.
	bool has_nul = memchr(bytes.data, 0, MIN(bytes.size, 16));
	return has_nul && encoding != ENCODING_SAMPLE_TEXT ? ENCODING_UNKNOWN : encoding;
}

enum profile_kind detect_kind(enum encoding encoding)
{
	static const enum profile_kind kinds[] = {
		[ENCODING_INSTR_RAW] = KIND_INSTR,       [ENCODING_INSTR_INDEXED] = KIND_INSTR,
		[ENCODING_INSTR_TEXT] = KIND_INSTR,      [ENCODING_SAMPLE_TEXT] = KIND_SAMPLE,
		[ENCODING_SAMPLE_BINARY] = KIND_SAMPLE,  [ENCODING_SAMPLE_EXTENSIBLE] = KIND_SAMPLE,
		[ENCODING_SAMPLE_COMPACT] = KIND_SAMPLE, [ENCODING_SAMPLE_GCC] = KIND_SAMPLE,
		[ENCODING_PERF] = KIND_SAMPLE,           [ENCODING_MEMPROF_RAW] = KIND_MEMPROF,
		[ENCODING_MEMPROF_YAML] = KIND_MEMPROF,  [ENCODING_GCDA] = KIND_GCDA,
		[ENCODING_TRACEFILE] = KIND_COVERAGE,
	};
	return kinds[encoding];
}

bool detect_is_profile(struct span bytes)
{
	return detect_kind(detect_encoding(bytes)) != KIND_UNKNOWN;
}

bool detect_is_blank(struct span bytes)
{
	struct error err = {0};
	struct lines lines = lines_over(bytes, &err);
	return !bytes.size || (detect_encoding(bytes) == ENCODING_OTHER_TEXT &&
	                       !next_content(&lines).size && !err.code);
}

static const char *describe_other_format(struct span bytes)
{
	static const struct {
		const char *start, *cause;
	} formats[] = {
		{LFS_POINTER, "this is a Git LFS pointer, not the profile; run `git lfs pull`"},
		{"\177ELF", "this is an ELF program or library, not a profile"},
		{"oncg", "this is a .gcno notes file; the counts are in the .gcda file"},
		{"\3757zXZ", "this is xz data; pass it as <(xz -dc FILE)"},
		{"PK\3\4", "this is a zip archive; unpack it first"},
	};
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (span_starts_with(bytes, span_of(formats[i].start)))
			return formats[i].cause;
	if (!bytes.size)
		return "the file is empty";
	if (bytes.size < 9)
		return "truncated before the end of any profile's magic number, or not a profile";
	if (!load_u64(bytes.data, false))
		return "not a profile: it starts with zeros, as when a crash keeps data from the "
		       "disk";
	return NULL;
}

bool detect_refuse(struct span bytes, enum profile_kind wanted, struct error *err)
{
	enum encoding encoding = detect_encoding(bytes);
	enum profile_kind found = detect_kind(encoding);
	const char *other_format = describe_other_format(bytes);
	if (found && encoding != ENCODING_INSTR_TEXT)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "its kind is %s, but %s profiles are expected here",
		                 profile_kind_title(found), profile_kind_title(wanted));
	if (other_format)
		return error_set(err, ERROR_MALFORMED, "%s", other_format);
	if (found || encoding == ENCODING_OTHER_TEXT)
		return error_set(err, ERROR_MALFORMED, "this text is no %s profile",
		                 profile_kind_title(wanted));
	return error_at_offset(err, 0, "not a profile: the first bytes match no known format");
}
