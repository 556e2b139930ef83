// yaml.h: YAML in the layout of LLVM's tools: padded keys, their quoting, wrapped flow lines.
#pragma once
#include "base/buffer.h"

// Appends lead (the indentation, and "- " for an item's first key), the key, and the padding
// before a value on the same line.
void yaml_put_key(struct buffer *out, const char *lead, const char *key);

// Appends text bare where that reads back as the same string, and otherwise in quotes.
void yaml_put_scalar(struct buffer *out, struct span text);

// Whole lines.
void yaml_string_line(struct buffer *out, const char *lead, const char *key, struct span text);
void yaml_number_line(struct buffer *out, const char *lead, const char *key, uint64_t value);

// An open { } or [ ]. Its line must stay in the buffer until it is closed.
struct yaml_flow {
	struct buffer *out;
	size_t line_start, column;
	bool has_items;
};

struct yaml_flow yaml_flow_open(struct buffer *out, char bracket);

// Starts an item, which the caller then puts into the buffer.
void yaml_flow_item(struct yaml_flow *flow);

// It also ends the line.
void yaml_flow_close(struct yaml_flow *flow, char bracket);
