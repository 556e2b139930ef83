// json.h: writes JSON into a buffer as it goes. The result is valid whatever bytes a name holds.
// Each value takes its key: NULL inside an array and at the top.
#pragma once
#include "base/buffer.h"

struct json {
	struct buffer *out;
	size_t depth;
	bool has_items; // The innermost open object or array is not empty.
	bool compact;   // All on one line. Otherwise an item to a line, indented by 2 a level.
};

static inline struct json json_into(struct buffer *out)
{
	return (struct json){.out = out};
}

// Closing the outermost one also ends the line.
void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_span(struct json *json, const char *key, struct span text);
void json_string(struct json *json, const char *key, const char *text); // NULL gives null.
void json_number(struct json *json, const char *key, uint64_t value);
void json_real(struct json *json, const char *key, double value); // null unless finite.
void json_bool(struct json *json, const char *key, bool value);

// Starts an item whose value the caller then puts into the buffer.
void json_begin_item(struct json *json, const char *key);

// Appends text in quotes. Bytes that are not UTF-8 become U+FFFD.
void json_put_quoted(struct buffer *out, struct span text);
