// yaml_quick.h: the fast path of yaml_input, for the YAML that programs write: block and flow
// collections, comments, and scalars of printable ASCII on one line, without escapes.
// On anything else it gives up: then there are no more keys or items, and finishing fails.
#pragma once
#include "base/span.h"

#define YAML_QUICK_DEPTH 12

enum yaml_collection { COLLECTION_MAPPING, COLLECTION_SEQUENCE };

struct yaml_quick {
	const char *at, *end;
	const char *line;       // The start of the current one.
	const char *line_first; // Its first character that is no space, once that is reached.
	struct yaml_level {
		bool is_flow, is_sequence, has_entries;
		size_t column;
	} levels[YAML_QUICK_DEPTH];
	size_t depth;
	bool gave_up;
};

void yaml_quick_open(struct yaml_quick *q, struct span text);
bool yaml_quick_finish(struct yaml_quick *q);
void yaml_quick_enter(struct yaml_quick *q, enum yaml_collection sort);
bool yaml_quick_item(struct yaml_quick *q);
bool yaml_quick_key(struct yaml_quick *q, struct span *key);
struct span yaml_quick_scalar(struct yaml_quick *q);
