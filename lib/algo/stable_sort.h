// stable_sort.h: a merge sort for lists that are short or nearly in order, where qsort's calls
// would cost more than the work. It is inlined, so that the width and the order are constants.
#pragma once
#include "base/memory.h"

#define STABLE_SORT_RUN ((size_t)16)
#define STABLE_SORT_WIDEST 128

#define STABLE_SORT(items, count, order)                                           \
	do {                                                                       \
		_Static_assert(sizeof *(items) <= STABLE_SORT_WIDEST, "too wide"); \
		stable_sort((char *)(items), count, sizeof *(items), order);       \
	} while (0)

typedef int stable_order(const void *a, const void *b);

__attribute__((always_inline)) static inline void stable_sort_run(char *items, size_t count,
                                                                  size_t width, stable_order *order)
{
	for (size_t i = 1; i < count; i++) {
		char *at = items + i * width;
		if (order(at - width, at) <= 0)
			continue;
		_Alignas(max_align_t) char held[STABLE_SORT_WIDEST];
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
