// context.h: what the caller lends to library code: threads, and an ear for warnings.
#pragma once
#include "base/pool.h"

// Warnings of one sort can come by the thousand, so the listener may sum them up.
enum warning_sort {
	WARNING_GENERAL,          // About the run as a whole; never summed up.
	WARNING_NOTE,             // A remark that is no warning.
	WARNING_SKIPPED_INPUT,    // A bad input that the failure mode tolerates.
	WARNING_BAD_INPUT,        // A bad input that fails the run.
	WARNING_COUNTER_MISMATCH, // This one and the rest concern one function each.
	WARNING_SITE_MISMATCH,
	WARNING_BITMAP_MISMATCH,
	WARNING_HASH_MISMATCH,
	WARNING_OVERFLOW,
	WARNING_DROPPED_FUNCTION,
	WARNING_INVALID_PROFILE,
	WARNING_SORTS
};

struct context {
	struct pool *pool; // NULL runs everything on the calling thread.
	// May be NULL. path may be NULL; text does not repeat it.
	void (*listen)(void *listener, enum warning_sort sort, const char *path, const char *text);
	// May be NULL. It hears of 0 inputs done first, and of all of them last.
	void (*progress)(void *listener, uint64_t done, uint64_t total);
	void *listener;
};

// Never call this from a pool task: warnings must come in the same order on any thread count.
PRINTF_LIKE(4, 5) void context_warn(const struct context *context, enum warning_sort sort,
                                    const char *path, const char *format, ...);

static inline void context_progress(const struct context *context, uint64_t done, uint64_t total)
{
	if (context->progress)
		context->progress(context->listener, done, total);
}
