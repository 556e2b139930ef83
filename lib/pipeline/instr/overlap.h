// overlap.h: reads two instrumentation profiles, pairs their records, and reports.
#pragma once
#include "pipeline/driver.h"
#include "report/instr/overlap.h"

bool instr_overlap_sources(struct merge_source *base, struct merge_source *test,
                           const struct instr_overlap_options *options,
                           const struct context *context, struct output *out, struct error *err);
