// counters.h: how each kind of counter merges and scales.
#pragma once
#include "merge/gcda/scale.h"
#include "model/gcda/gcda.h"

// Folds source into target, which has as many sites and whose memory is arena's. Most rules give
// another result if the two change places. Returns how many sites named two different callees.
size_t gcda_counters_fold(enum gcda_rule rule, struct gcda_counters *target,
                          const struct gcda_counters *source, struct arena *arena);

void gcda_counters_scale(enum gcda_rule rule, struct gcda_counters *counters,
                         const struct gcda_scale *scale);

struct gcda_counters gcda_counters_copy(const struct gcda_counters *counters, struct arena *arena);
