// view.h: a view of any kind as folded stacks, and as JSON.
#pragma once
#include "io/json.h"
#include "io/output.h"
#include "model/view.h"

// As flamegraph.pl and speedscope read them: "main;parse;next 120". With a part, only the stacks
// in which some name holds it.
void folded_write(const struct view *view, const char *part, struct pool *pool, struct output *out);

// Stated limit: counts that a file stores as "this many zeros" are spelled out up to here.
#define VIEW_JSON_ZEROS_LIMIT 4096

struct view_json_options {
	const char *function; // Selects the names that contain it. May be NULL.
	uint64_t top_n; // If not 0, that many with the largest counts. Otherwise all, by name.
};

// A function to a line. docs/json.md promises the keys.
void view_json_write(const struct view *view, const struct view_json_options *options,
                     struct pool *pool, struct output *out);

// The members of a summary, into an open object.
void view_json_put_summary(struct json *json, const struct view *view);

// As a string, since many readers of JSON round integers to 53 bits.
void view_json_put_hex(struct json *json, const char *key, uint64_t value);
