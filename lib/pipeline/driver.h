// driver.h: takes a merge through its inputs, whatever their kind.
// The threads read and check a window of inputs side by side, and the kind adds them in input
// order. The result is therefore that of a sequential merge, and memory follows the size of the
// window, not the number of inputs.
#pragma once
#include "pipeline/sources.h"

// One input on its way through the window.
struct merge_item {
	struct merge_source *source;
	struct input input; // Open until the item has been added.
	struct arena arena; // Freed after that.
	void *parsed;       // From read to add.
	struct profile_facts facts;
	struct error err;
};

struct merge_steps {
	// Parses and checks a whole input, and fills parsed and facts. It runs on any thread,
	// beside other reads (and beside add, if the window slides), and must leave no trace in the
	// sum.
	bool (*read)(void *state, struct merge_item *item);
	// Adds sound items in order, on the driver's thread. It may use the pool, and may refuse an
	// item, whole, by setting its err. May be NULL.
	void (*add)(void *state, struct merge_item *const *items, size_t count);
	// Frees what read allocated outside the arena, also after a failed read. It runs on any
	// thread, as read does. May be NULL.
	void (*release)(void *state, struct merge_item *item);
	// Sees every item in order, once its outcome is known. May be NULL.
	void (*report)(void *state, const struct merge_item *item);

	size_t batch_bytes;    // The window takes inputs up to this size in all, and at least one.
	bool input_per_thread; // ... or at least one for each thread, if read uses just one.
	bool starts_small;     // Early reads fill caches, which a wide first window would all miss.
	// Threads read on while add runs, and the window holds at least one more input. Otherwise
	// all of a window is read, and then all of it is added.
	bool slides;
};

// Reads and adds every source, and ends with the tally's verdict.
bool merge_drive(const struct context *context, const struct merge_steps *steps, void *state,
                 struct merge_source *sources, size_t count, struct merge_tally *tally,
                 struct error *err);
