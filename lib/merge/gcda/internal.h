// internal.h: what the files of this folder share.
#pragma once
#include "merge/gcda/gcda.h"
#include "model/gcda/gcda.h"

// counters.c: how each kind of counter merges and scales.

// Folds source into target, which has as many sites and whose memory is arena's. Most rules give
// another result if the two change places. Returns how many sites named two different callees.
size_t gcda_counters_fold(enum gcda_rule rule, struct gcda_counters *target,
                          const struct gcda_counters *source, struct arena *arena);

void gcda_counters_scale(enum gcda_rule rule, struct gcda_counters *counters,
                         const struct gcda_scale *scale);

struct gcda_counters gcda_counters_copy(const struct gcda_counters *counters, struct arena *arena);

// summary.c: how the summaries of .gcda files, and their histograms, merge and scale.

// The summaries of different programs are kept side by side, those of the earlier input first.
void gcda_summaries_fold(struct gcda_file *target, const struct gcda_file *source,
                         bool source_is_earlier);

void gcda_summaries_scale(struct gcda_file *file, const struct gcda_scale *scale);
