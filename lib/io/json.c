#include "io/json.h"

#include "io/text.h"
#include <math.h>

// The size of the character that starts the text, and whether it is UTF-8.
static size_t measure_character(struct span text, bool *is_valid)
{
	size_t size = text.size;
	*is_valid = text_take_character(&text) != TEXT_NO_CHARACTER;
	return size - text.size;
}

static void put_escaped(struct buffer *out, uint8_t byte)
{
	if (byte >= 0x80)
		buffer_put_string(out, TEXT_REPLACEMENT);
	else if (byte == '"' || byte == '\\')
		buffer_put(out, (char[]){'\\', (char)byte}, 2);
	else if (byte == '\t' || byte == '\n' || byte == '\r')
		buffer_put_string(out, byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\r");
	else
		buffer_printf(out, "\\u%04x", byte);
}

// Whether eight bytes are all ASCII that needs no escape. A byte's top bit is set by the
// subtraction if it is below a space, or if the exclusive or has made it zero.
static bool are_plain(uint64_t bytes)
{
	const uint64_t ones = UINT64_MAX / 255;
	uint64_t marks = bytes | (bytes - ones * ' ') | ((bytes ^ ones * '"') - ones) |
	                 ((bytes ^ ones * '\\') - ones);
	return !(marks & ones * 0x80);
}

void json_put_quoted(struct buffer *out, struct span text)
{
	const uint8_t *bytes = (const uint8_t *)text.data;
	size_t copied = 0;
	buffer_put_char(out, '"');
	for (size_t at = 0, size; at < text.size; at += size) {
		size = sizeof(uint64_t);
		if (size <= text.size - at && are_plain(load_u64(bytes + at, false)))
			continue;
		bool plain = bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\';
		size = bytes[at] < 0x80 ? 1 : measure_character(span_from(text, at), &plain);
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
