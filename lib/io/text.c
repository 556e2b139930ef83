#include "io/text.h"

bool text_is_utf16(struct span bytes)
{
	return span_starts_with(bytes, span_of("\xff\xfe")) ||
	       span_starts_with(bytes, span_of("\xfe\xff"));
}

static void put_utf8(struct buffer *out, uint32_t point)
{
	static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
	uint32_t more = (uint32_t)((point >= 0x80) + (point >= 0x800) + (point >= 0x10000));
	buffer_put_char(out, (char)(leads[more] | point >> 6 * more));
	while (more--)
		buffer_put_char(out, (char)(0x80 | (point >> 6 * more & 0x3f)));
}

// iconv would do this, but a static binary cannot load its converters.
bool text_from_utf16(struct span bytes, struct buffer *out, struct error *err)
{
	bool swap = (bytes.data[0] == '\xfe') != HOST_IS_BIG_ENDIAN;
	if (bytes.size % 2)
		return error_at_offset(err, bytes.size, "truncated inside a UTF-16 character");
	for (size_t at = 2; at < bytes.size; at += 2) {
		uint32_t point = load_u16(bytes.data + at, swap);
		uint32_t low = at + 2 < bytes.size ? load_u16(bytes.data + at + 2, swap) : 0;
		if ((point & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
			point = 0x10000 + ((point & 0x3ff) << 10 | (low & 0x3ff));
			at += 2;
		} else if ((point & 0xf800) == 0xd800) {
			return error_at_offset(err, at, "half of a UTF-16 surrogate pair");
		}
		put_utf8(out, point);
	}
	return true;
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
