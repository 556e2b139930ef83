// span_set.h: distinct strings, numbered in the order in which they were first met.
#pragma once
#include "algo/table.h"
#include "base/arena.h"

typedef VECTOR(struct span) span_list;

// A zeroed set is empty.
struct span_set {
	span_list list;
	struct table index;
};

// Gives the text's number. A new text is copied to arena, or borrowed if that is NULL.
uint32_t span_set_intern(struct span_set *set, struct span text, struct arena *arena);
void span_set_free(struct span_set *set);

// Sorts as span_compare does, and drops the repeats. Gives how many are left.
size_t spans_sort_distinct(struct span *spans, size_t count);
