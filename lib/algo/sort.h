// sort.h: sorts that are faster than qsort, and give the same order on every system.
#pragma once
#include "base/memory.h"
#include "base/pool.h"
#include "base/span.h"

// It stands for an element of the caller's array.
struct sort_item {
	uint64_t key;
	uint32_t index;
};

// Ascending by key, and stable.
void sort_by_key(struct sort_item *items, size_t count);

// Sorts items by names[item.index], as span_compare does; equal names by index. It overwrites
// the keys.
void sort_by_name(struct pool *pool, struct sort_item *items, size_t count,
                  const struct span *names);

// Does only enough of that for each of the ascending positions in cuts to split the items as a
// full sort would.
void sort_around_cuts(struct pool *pool, struct sort_item *items, size_t count,
                      const struct span *names, const size_t *cuts, size_t num_cuts);

// STABLE_SORT is a merge sort that takes qsort's place, and is fastest on lists that are short or
// nearly in order. It is inlined, so that the width and the order are constants.
#define STABLE_SORT_RUN ((size_t)16)

#define STABLE_SORT(items, count, order) stable_sort((char *)(items), count, sizeof *(items), order)

typedef int stable_order(const void *a, const void *b);

__attribute__((always_inline)) static inline void stable_sort_run(char *items, size_t count,
                                                                  size_t width, stable_order *order)
{
	_Alignas(max_align_t) char held[width];
	for (size_t i = 1; i < count; i++) {
		char *at = items + i * width;
		if (order(at - width, at) <= 0)
			continue;
		memcpy(held, at, width);
		do {
			memcpy(at, at - width, width);
			at -= width;
		} while (at > items && order(at - width, held) > 0);
		memcpy(at, held, width);
	}
}

// Joins the sorted ranges [to, right) and [right, end). spare has room for the first.
__attribute__((always_inline)) static inline void stable_sort_join(char *to, const char *right,
                                                                   const char *end, char *spare,
                                                                   size_t width,
                                                                   stable_order *order)
{
	const char *left = spare, *left_end = spare + (right - to);
	memcpy(spare, to, (size_t)(right - to));
	for (; left < left_end; to += width) {
		const char **next = right < end && order(left, right) > 0 ? &right : &left;
		memcpy(to, *next, width);
		*next += width;
	}
}

__attribute__((always_inline)) static inline void stable_sort(char *items, size_t count,
                                                              size_t width, stable_order *order)
{
	for (size_t at = 0; at < count; at += STABLE_SORT_RUN)
		stable_sort_run(items + at * width, MIN(count - at, STABLE_SORT_RUN), width, order);
	if (count <= STABLE_SORT_RUN)
		return;
	CLEANUP(memory_release) char *spare = memory_alloc(count, width);
	for (size_t run = STABLE_SORT_RUN; run < count; run *= 2) {
		for (size_t at = 0; at + run < count; at += 2 * run) {
			char *right = items + (at + run) * width;
			if (order(right - width, right) > 0)
				stable_sort_join(items + at * width, right,
				                 items + MIN(at + 2 * run, count) * width, spare,
				                 width, order);
		}
	}
}
