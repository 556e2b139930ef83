// diff.h: how two views of one kind differ.
#pragma once
#include "base/buffer.h"
#include "io/output.h"
#include "model/view.h"
#include "symbol/remapping.h"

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

enum diff_gate { DIFF_MIN_OVERLAP, DIFF_MAX_STALE, DIFF_GATES };

struct diff_options {
	const struct symbol_remapping *remapping; // May be NULL.
	uint64_t top_n;                           // The length of each list; 0 for no limit.
	double limits[DIFF_GATES];                // Percentages.
	bool has_limit[DIFF_GATES];
	const char *base_path, *test_path;
	bool demangle, colour;
};

// It borrows the views and the options. A zeroed one is safe to free.
struct diff {
	const struct view *base, *test;
	const struct diff_options *options;
	double overlap, stale; // Percentages.
	struct diff_list lists[DIFF_CLASSES];
	// Why each gate was missed, as a sentence without its full stop. Empty if it was not.
	char misses[DIFF_GATES][200];
};

// False if the views cannot be compared. A missed gate is no error.
bool diff_views(struct diff *diff, const struct view *base, const struct view *test,
                const struct diff_options *options, struct pool *pool, struct error *err);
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

static inline bool diff_passes(const struct diff *diff)
{
	return !*diff->misses[DIFF_MIN_OVERLAP] && !*diff->misses[DIFF_MAX_STALE];
}

// The function's name as the options want it. It may lie in scratch.
struct span diff_name(const struct diff *diff, const struct view_function *function,
                      struct buffer *scratch);

// docs/json.md promises the keys.
void diff_write_json(const struct diff *diff, struct output *out);
void diff_write_text(const struct diff *diff, struct output *out);
void diff_write_markdown(const struct diff *diff, struct output *out);
