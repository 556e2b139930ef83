// folded.h: a view's stacks as flamegraph.pl and speedscope read them: "main;parse;next 120".
#pragma once
#include "io/output.h"
#include "model/view.h"

// With a part, only the stacks in which some name holds it.
void folded_write(const struct view *view, const char *part, struct pool *pool, struct output *out);
