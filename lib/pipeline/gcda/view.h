// view.h: .gcda files as a view. A function's weight is the sum of its arc counters, and its
// hash is the checksum of its control flow.
#pragma once
#include "model/view.h"
#include "pipeline/driver.h"

// Functions of a folder are called "OBJECT;NAME". Without a .gcno file the name is "#IDENT".
bool gcda_view_load(struct view *view, struct merge_source *sources, size_t count,
                    const struct context *context, struct error *err);
