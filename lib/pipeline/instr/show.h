// show.h: reads instrumentation files and reports on them.
#pragma once
#include "pipeline/driver.h"
#include "report/instr/show.h"

// Of several files it shows the sum.
bool instr_show_sources(struct merge_source *sources, size_t count,
                        const struct instr_show_options *options, const struct context *context,
                        struct output *out, struct error *err);
