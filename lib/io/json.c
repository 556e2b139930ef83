#include "io/json.h"

#include <math.h>

// Takes one character of two or more bytes, or else the longest start of one, as Unicode advises.
static size_t take_multibyte(const uint8_t *bytes, size_t left, bool *valid)
{
	uint8_t lead = bytes[0];
	size_t wanted = lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
	// These bounds shut out overlong forms, surrogates and what lies past U+10FFFF.
	uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	size_t size = 1;
	for (; size < MIN(wanted, left) && bytes[size] >= low && bytes[size] <= high; size++) {
		low = 0x80;
		high = 0xbf;
	}
	*valid = size == wanted;
	return size;
}

static void put_escaped(struct buffer *out, uint8_t byte)
{
	if (byte >= 0x80)
		buffer_put_string(out, "\xef\xbf\xbd");
	else if (byte == '"' || byte == '\\')
		buffer_printf(out, "\\%c", byte);
	else if (byte == '\t' || byte == '\n' || byte == '\r')
		buffer_put_string(out, byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\r");
	else
		buffer_printf(out, "\\u%04x", byte);
}

void json_put_quoted(struct buffer *out, struct span text)
{
	const uint8_t *bytes = (const uint8_t *)text.data;
	size_t copied = 0;
	buffer_put_char(out, '"');
	for (size_t at = 0, size; at < text.size; at += size) {
		bool plain = bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\';
		size = bytes[at] < 0x80 ? 1 : take_multibyte(bytes + at, text.size - at, &plain);
		if (plain)
			continue;
		buffer_put(out, bytes + copied, at - copied);
		put_escaped(out, bytes[at]);
		copied = at + size;
	}
	if (copied < text.size)
		buffer_put_span(out, span_from(text, copied));
	buffer_put_char(out, '"');
}

static void break_line(struct json *json)
{
	if (json->compact)
		return;
	buffer_put_char(json->out, '\n');
	buffer_put_repeated(json->out, ' ', 2 * json->depth);
}

void json_begin_item(struct json *json, const char *key)
{
	if (!json->depth)
		return;
	if (json->has_items)
		buffer_put_char(json->out, ',');
	json->has_items = true;
	break_line(json);
	if (key) {
		json_put_quoted(json->out, span_of(key));
		buffer_put_string(json->out, json->compact ? ":" : ": ");
	}
}

static void begin(struct json *json, const char *key, char bracket)
{
	json_begin_item(json, key);
	buffer_put_char(json->out, bracket);
	json->depth++;
	json->has_items = false;
}

static void end(struct json *json, char bracket)
{
	json->depth--;
	if (json->has_items)
		break_line(json);
	json->has_items = true;
	buffer_put_char(json->out, bracket);
	if (!json->depth)
		buffer_put_char(json->out, '\n');
}

void json_begin_object(struct json *json, const char *key)
{
	begin(json, key, '{');
}

void json_end_object(struct json *json)
{
	end(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin(json, key, '[');
}

void json_end_array(struct json *json)
{
	end(json, ']');
}

void json_span(struct json *json, const char *key, struct span text)
{
	json_begin_item(json, key);
	json_put_quoted(json->out, text);
}

void json_string(struct json *json, const char *key, const char *text)
{
	json_begin_item(json, key);
	if (text)
		json_put_quoted(json->out, span_of(text));
	else
		buffer_put_string(json->out, "null");
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	json_begin_item(json, key);
	buffer_put_decimal(json->out, value);
}

void json_real(struct json *json, const char *key, double value)
{
	json_begin_item(json, key);
	if (isfinite(value))
		buffer_printf(json->out, "%.15g", value);
	else
		buffer_put_string(json->out, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_begin_item(json, key);
	buffer_put_string(json->out, value ? "true" : "false");
}
