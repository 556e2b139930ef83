// summary.h: how the summaries of .gcda files, and their histograms, merge and scale.
#pragma once
#include "merge/gcda/scale.h"
#include "model/gcda/gcda.h"

// The summaries of different programs are kept side by side, those of the earlier input first.
void gcda_summaries_fold(struct gcda_file *target, const struct gcda_file *source,
                         bool source_is_earlier);

void gcda_summaries_scale(struct gcda_file *file, const struct gcda_scale *scale);
