// internal.h: how counters and summaries merge and scale.
#pragma once
#include "merge/gcda/gcda.h"

// Adds source to target, which has as many sites and whose memory is arena's. Most rules give
// another result if the two change places. Returns how many sites named two different callees.
size_t gcda_counters_merge(enum gcda_rule rule, struct gcda_counters *target,
                           const struct gcda_counters *source, struct arena *arena);

// The summaries of different programs are kept side by side, those of the earlier input first.
void gcda_summaries_merge(struct gcda_file *target, const struct gcda_file *source,
                          bool source_is_earlier);

int64_t gcda_scale_count(const struct gcda_scale *scale, int64_t count);
void gcda_counters_scale(enum gcda_rule rule, struct gcda_counters *counters,
                         const struct gcda_scale *scale);
void gcda_summaries_scale(struct gcda_file *file, const struct gcda_scale *scale);
