// context.h: what the caller lends to library code: threads, a listener for warnings, and the
// account of what a merge leaves out.
#pragma once
#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"

typedef VECTOR(const char *) word_list;

// Warnings of one sort can come by the thousand, so the listener may sum them up.
enum warning_sort {
	WARNING_GENERAL, // About the run as a whole; never summed up.
	WARNING_NOTE,    // A remark that is no warning.
	WARNING_EMPTY_INPUT,
	WARNING_COUNTER_MISMATCH, // This one and the rest concern one function each.
	WARNING_SITE_MISMATCH,
	WARNING_BITMAP_MISMATCH,
	WARNING_HASH_MISMATCH,
	WARNING_OVERFLOW,
	WARNING_DROPPED_FUNCTION,
	WARNING_INVALID_PROFILE,
	WARNING_SORTS
};

// What the inputs of a merge held and its output does not. Zeroed is none.
struct losses {
	word_list paths;  // Inputs that lost something. Borrowed, and may repeat.
	uint32_t parts;   // PART_ bits, lost by every input that has them.
	bool by_option;   // A filter or the format dropped data, of no known input.
	bool by_mismatch; // A mismatch did.
	bool are_final;   // The output replaces its inputs, so warn even of requested losses.
};

struct context {
	struct pool *pool; // NULL runs everything on the calling thread.
	// May be NULL. path may be NULL; text does not repeat it.
	void (*listen)(void *listener, enum warning_sort sort, const char *path, const char *text);
	// Gets each of several errors that fail one call. If NULL, the call returns the first.
	void (*on_error)(void *listener, const struct error *err);
	// May be NULL. The first call has done == 0, and the last has done == total.
	void (*progress)(void *listener, uint64_t done, uint64_t total);
	void *listener;
	struct losses *losses; // NULL if nobody asks.
};

// Never call these from a pool task: warnings must come in the same order on any thread count.

PRINTF_LIKE(4, 5) void context_warn(const struct context *context, enum warning_sort sort,
                                    const char *path, const char *format, ...);

// Records that data of the input at path is left out, and warns of it. A NULL path stands for
// every input. An overflow only warns: the largest count is as near as any output can get.
PRINTF_LIKE(4, 5) void context_lose(const struct context *context, enum warning_sort sort,
                                    const char *path, const char *format, ...);

// Likewise for optional parts (model/facts.h) that the output cannot hold.
PRINTF_LIKE(3, 4) void context_lose_parts(const struct context *context, uint32_t parts,
                                          const char *format, ...);

// Records, without a warning, what a filter or a default drops: those parts, or with 0, data
// of any input.
void context_lose_quietly(const struct context *context, uint32_t parts);

static inline void context_error(const struct context *context, const struct error *err)
{
	if (context->on_error)
		context->on_error(context->listener, err);
}

static inline void context_progress(const struct context *context, uint64_t done, uint64_t total)
{
	if (context->progress)
		context->progress(context->listener, done, total);
}
