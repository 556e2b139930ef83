// diff.h: how two views of one kind differ.
#pragma once
#include "base/buffer.h"
#include "io/output.h"
#include "report/view/view.h"
#include "symbol/remapping.h"

enum diff_class {
	DIFF_CHANGED, // In shape, so that a compiler would refuse the base's counts.
	DIFF_REMOVED,
	DIFF_ADDED,
	DIFF_NO_LONGER_RUN,
	DIFF_NEWLY_RUN,
	DIFF_REMAPPED,  // Paired only through the remapping.
	DIFF_INLINED,   // One side has it only inlined in others.
	DIFF_MOVED,     // In both, with another share of the total.
	DIFF_TOP,       // These two are listed only if the question wants them.
	DIFF_NEVER_RUN, // The test has it, and it never ran in the base.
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

enum diff_gate { DIFF_MIN_OVERLAP, DIFF_MAX_STALE, DIFF_MAX_UNTRAINED, DIFF_GATES };

extern const char *const diff_gate_flags[DIFF_GATES]; // Without their dashes.

struct diff_options {
	const struct view_question *question;
	const struct symbol_remapping *remapping; // May be NULL.
	uint64_t top_n;                           // The length of each list; 0 for no limit.
	double limits[DIFF_GATES];                // Percentages.
	bool has_limit[DIFF_GATES];
	const char *base_path, *test_path;
	bool demangle, colour;
};

// It borrows the views and the options. A zeroed one is safe to free.
struct diff {
	struct view_choice base, test;
	const struct diff_options *options;
	// What each gate judges, in percent of the chosen functions. NAN if that needs the counts
	// of a program.
	double figures[DIFF_GATES];
	struct diff_list lists[DIFF_CLASSES];
	// Why each gate was missed, as a sentence without its full stop. Empty if it was not.
	char misses[DIFF_GATES][200];
};

// False if the views cannot be compared. A missed gate is no error. A function of the test
// that goes by a number gets the name of its partner.
bool diff_views(struct diff *diff, const struct view *base, struct view *test,
                const struct diff_options *options, struct pool *pool, struct error *err);
void diff_free(struct diff *diff);

// In percent of the whole view, by the measure; 0 for NULL.
static inline double diff_share(const struct view_choice *side,
                                const struct view_function *function)
{
	return function ? view_percent(view_amount(side, function), side->total) : 0;
}

// Such a list is ranked by the share on one side, and adds these up from row to row.
static inline bool diff_is_table(enum diff_class class)
{
	return class >= DIFF_TOP;
}

static inline bool diff_wants(const struct diff *diff, enum diff_class class)
{
	const struct view_question *question = diff->options->question;
	return !diff_is_table(class) ||
	       (class == DIFF_TOP ? question->wants_top : question->wants_never_run);
}

// The function that gives the item its name.
static inline const struct view_function *diff_subject(const struct diff_item *item)
{
	return item->test ? item->test : item->base;
}

static inline bool diff_passes(const struct diff *diff)
{
	for (size_t gate = 0; gate < DIFF_GATES; gate++)
		if (*diff->misses[gate])
			return false;
	return true;
}

// The function's name as the options want it. It may lie in scratch.
struct span diff_name(const struct diff *diff, const struct view_function *function,
                      struct buffer *scratch);

// docs/json.md promises the keys.
void diff_write_json(const struct diff *diff, struct output *out);
void diff_write_text(const struct diff *diff, struct output *out);
void diff_write_markdown(const struct diff *diff, struct output *out);
