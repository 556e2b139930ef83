// diff.h: how two views of one kind differ.
#pragma once
#include "base/buffer.h"
#include "io/output.h"
#include "model/view.h"
#include "symbol/remapping.h"

// diff.c: how two views of one kind differ. diff_text.h and diff_json.h write the result.

enum diff_class {
	DIFF_CHANGED, // In shape, so that a compiler would refuse the base's counts.
	DIFF_REMOVED,
	DIFF_ADDED,
	DIFF_NO_LONGER_RUN,
	DIFF_NEWLY_RUN,
	DIFF_REMAPPED, // Paired only through the remapping.
	DIFF_MOVED,    // In both, with another share of the total.
	DIFF_CLASSES
};

struct diff_item {
	const struct view_function *base, *test; // One may be NULL.
	double rank;
};

struct diff_list {
	VECTOR(struct diff_item) items; // The first of the class, by falling rank.
	uint64_t count;                 // Of the whole class.
	uint64_t base_weight, test_weight;
};

struct diff_options {
	const struct symbol_remapping *remapping; // May be NULL.
	uint64_t top_n;                           // The length of each list; 0 for no limit.
	double min_overlap, max_stale;            // Percentages.
	const char *base_path, *test_path;
	bool demangle, colour;
};

// It borrows the views and the options. A zeroed one is safe to free.
struct diff {
	const struct view *base, *test;
	const struct diff_options *options;
	double overlap, stale; // Percentages.
	struct diff_list lists[DIFF_CLASSES];
};

void diff_views(struct diff *diff, const struct view *base, const struct view *test,
                const struct diff_options *options, struct pool *pool);
void diff_free(struct diff *diff);

static inline double diff_percent(uint64_t part, uint64_t whole)
{
	return share_of(part, whole) * 100;
}

// In percent; 0 for NULL.
static inline double diff_share(const struct view *view, const struct view_function *function)
{
	return function ? diff_percent(function->weight, view->weight) : 0;
}

// The function that gives the item its name.
static inline const struct view_function *diff_subject(const struct diff_item *item)
{
	return item->test ? item->test : item->base;
}

static inline bool diff_misses_overlap(const struct diff *diff)
{
	return diff->overlap < diff->options->min_overlap;
}

static inline bool diff_misses_stale(const struct diff *diff)
{
	return diff->stale > diff->options->max_stale;
}

// The function's name as the options want it. It may lie in scratch.
struct span diff_name(const struct diff *diff, const struct view_function *function,
                      struct buffer *scratch);

// json.c: a diff for scripts. docs/json.md promises the keys.

void diff_write_json(const struct diff *diff, struct output *out);

// text.c: a diff for people, on a terminal or in the comment of a pull request.

void diff_write_text(const struct diff *diff, struct output *out);
void diff_write_markdown(const struct diff *diff, struct output *out);

// Each appends a sentence, without its full stop, that says how a limit was missed.
void diff_put_overlap_miss(const struct diff *diff, struct buffer *out);
void diff_put_stale_miss(const struct diff *diff, struct buffer *out);
