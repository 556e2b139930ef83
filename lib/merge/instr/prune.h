// prune.h: drops functions from a finished sum. The others keep their order.
#pragma once
#include "base/context.h"
#include "merge/filter.h"
#include "model/instr/instr.h"

// Keeps the names that the filter keeps, and notes how many it dropped.
void instr_prune_by_name(struct instr_profile *profile, struct name_filter *filter,
                         const struct context *context);

// Drops each name whose records all have only zero counters and zero bitmaps.
void instr_prune_unrun(struct instr_profile *profile);
