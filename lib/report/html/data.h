// data.h: names and counts as the page's script takes them.
#pragma once
#include "io/json.h"

// Stated limit: a longer name is cut, and ends in an ellipsis.
#define HTML_NAME_LIMIT KIB

// Stated limits: a list that began at start in the buffer folds its items past either, so that the
// page opens quickly.
static inline bool html_list_has_room(const struct json *json, size_t start, size_t items)
{
	return items < 20000 && json->out->size - start < 6 * MIB;
}

// The string holds no '<', so nothing in it can end the element that it stands in.
void html_name(struct json *json, const char *key, struct span name);

// A count that a script's numbers would round is a string.
void html_count(struct json *json, const char *key, uint64_t count);
