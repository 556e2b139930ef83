// show.h: describes a .gcda file, or a folder of them, as text.
#pragma once
#include "io/output.h"
#include "model/gcda/gcda.h"

struct gcda_show_options {
	bool all_functions, counts;
	const char *function; // List those whose name, or "#IDENT" for want of one, holds this.
	uint64_t top_n;
};

void gcda_show(const struct gcda_tree *tree, const struct gcda_show_options *options,
               struct output *out);
