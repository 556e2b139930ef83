// fold.h: merge --append and --remove-inputs. Without them, each step here is the plain one.
// At every moment an input's counts are in the output, or in the input, or in both.
#pragma once
#include "fold_lock.h"
#include "kinds/kind.h"

// A zeroed fold is safe to end.
struct fold {
	const struct call *call;
	struct sources *sources;
	const char *output;
	bool appends, removes;
	bool has_total; // The first root of the sources is the output as it was.
	struct fold_lock lock;
};

// For --append: waits for the lock, completes a call that was killed, and adds the total so far to
// the empty sources. Gather the inputs after this, as the last holder may have deleted some.
bool fold_begin(struct fold *fold, struct call *call, struct sources *sources, struct error *err);

// Drops the inputs that must not be folded. False without an error if there is nothing to do.
bool fold_pick_inputs(struct fold *fold, struct error *err);

// How many of the first sources are the total so far.
size_t fold_count_totals(const struct fold *fold);

// Commits the output, then removes the inputs.
bool fold_commit_file(struct fold *fold, struct output *out, struct error *err);

// Runs the merge of a kind whose result is a folder, then removes the inputs.
bool fold_into_folder(struct fold *fold, const struct kind *kind, struct merge_tally *tally,
                      struct error *err);

void fold_end(struct fold *fold);
