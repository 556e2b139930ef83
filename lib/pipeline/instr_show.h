// instr_show.h: reads one instrumentation file and reports on it.
#pragma once
#include "merge/driver.h"
#include "report/instr_show.h"

bool instr_show_source(struct merge_source *source, const struct instr_show_options *options,
                       const struct context *context, struct output *out, struct error *err);
