#include "io/text.h"

#include <stdlib.h>
#include <unistr.h>

#define INCOMPLETE (-2) // What libunistring says of bytes that could begin a character.

bool text_is_utf16(struct span bytes)
{
	return span_starts_with(bytes, span_of("\xff\xfe")) ||
	       span_starts_with(bytes, span_of("\xfe\xff"));
}

// iconv would do this, but a static binary cannot load its converters.
bool text_from_utf16(struct span bytes, struct buffer *out, struct error *err)
{
	bool swap = (bytes.data[0] == '\xfe') != HOST_IS_BIG_ENDIAN;
	if (bytes.size % 2)
		return error_at_offset(err, bytes.size, "truncated inside a UTF-16 character");
	size_t count = bytes.size / 2 - 1, size = 3 * count + 1;
	CLEANUP(memory_release) uint16_t *units = memory_alloc(count, sizeof *units);
	for (size_t i = 0; i < count; i++)
		units[i] = load_u16(bytes.data + 2 + 2 * i, swap);
	const uint16_t *bad = u16_check(units, count);
	if (bad)
		return error_at_offset(err, 2 + 2 * (uint64_t)(bad - units),
		                       "half of a UTF-16 surrogate pair");
	size_t start = out->size;
	u16_to_u8(units, count, (uint8_t *)buffer_extend(out, size), &size);
	out->size = start + size;
	return true;
}

uint32_t text_take_character(struct span *text)
{
	const uint8_t *bytes = (const uint8_t *)text->data;
	ucs4_t code;
	int whole = u8_mbtoucr(&code, bytes, text->size);
	size_t size = whole > 0 ? (size_t)whole : 1;
	while (whole < 0 && size < text->size && u8_mbtoucr(&code, bytes, size + 1) == INCOMPLETE)
		size++;
	*text = span_from(*text, size);
	return whole > 0 ? code : TEXT_NO_CHARACTER;
}

struct span text_without_bom(struct span text)
{
	return span_starts_with(text, span_of("\xef\xbb\xbf")) ? span_from(text, 3) : text;
}

void text_put_printable(struct buffer *out, struct span text)
{
	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = (uint8_t)text.data[i];
		if (byte < ' ' || byte == 0x7f)
			buffer_printf(out, "\\x%02x", byte);
		else
			buffer_put_char(out, (char)byte);
	}
}

void text_put_markup(struct buffer *out, struct span text)
{
	static const char *const entities['>' + 1] = {
		['&'] = "&amp;", ['<'] = "&lt;",   ['>'] = "&gt;",   ['"'] = "&quot;",
		['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;",
	};
	while (text.size) {
		const char *start = text.data;
		uint32_t point = text_take_character(&text);
		if (point < COUNT_OF(entities) && entities[point])
			buffer_put_string(out, entities[point]);
		else if (point < ' ' || point == 0xfffe || point == 0xffff ||
		         point == TEXT_NO_CHARACTER)
			buffer_put_string(out, TEXT_REPLACEMENT);
		else
			buffer_put(out, start, (size_t)(text.data - start));
	}
}

// A code span, fenced by more backticks than the name has in a row. A table splits its cells
// before it looks for spans, so a bar needs a backslash even here.
void text_put_markdown_code(struct buffer *out, struct span name)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	text_put_printable(&text, name.size ? name : span_of("?"));
	size_t longest = 0;
	for (size_t i = 0, run = 0; i < text.size; i++) {
		run = text.data[i] == '`' ? run + 1 : 0;
		longest = MAX(longest, run);
	}
	buffer_put_repeated(out, '`', longest + 1);
	buffer_put_string(out, longest ? " " : "");
	for (size_t i = 0; i < text.size; i++) {
		// Renderers disagree on a backslash before an escaped bar.
		if (text.data[i] == '|')
			buffer_put_string(out, i && text.data[i - 1] == '\\' ? " \\" : "\\");
		buffer_put_char(out, text.data[i]);
	}
	buffer_put_string(out, longest ? " " : "");
	buffer_put_repeated(out, '`', longest + 1);
}

struct lines lines_over(struct span text, struct error *err)
{
	bool has_line_feed = text.size && memchr(text.data, '\n', text.size);
	return (struct lines){text, 0, has_line_feed ? '\n' : '\r', err};
}

static bool is_trailing_space(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

bool lines_next(struct lines *lines, struct span *line)
{
	if (!lines->rest.size || lines->err->code)
		return false;
	span_split(&lines->rest, lines->terminator, line);
	lines->number++;
	if (line->size > TEXT_LINE_LIMIT)
		return error_at_line(lines->err, lines->number,
		                     "the line passes the limit of %zu MiB", TEXT_LINE_LIMIT / MIB);
	while (line->size && is_trailing_space(line->data[line->size - 1]))
		line->size--;
	return true;
}

bool lines_next_content(struct lines *lines, struct span *line)
{
	while (lines_next(lines, line))
		if (line->size && line->data[0] != '#')
			return true;
	return false;
}

bool lines_next_trimmed(struct lines *lines, struct span *line)
{
	while (lines_next(lines, line)) {
		*line = span_trim(*line);
		if (line->size && line->data[0] != '#')
			return true;
	}
	return false;
}

bool colour_is_welcome(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
	return !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb"));
}
