// view.h: sample profiles as a view. A function is a top-level one, in all its contexts and
// with all that was inlined into it. Its counts are those of its lines.
#pragma once
#include "model/view.h"
#include "pipeline/sample/sample.h"

bool sample_view_load(struct view *view, struct merge_source *sources, size_t count,
                      const struct sample_read_options *options, struct view_pairing pairing,
                      const struct context *context, struct error *err);
