// names.h: gives a tree the names of its functions, which .gcda files lack.
#pragma once
#include "base/context.h"
#include "model/gcda/gcda.h"

// Names the functions of each object whose .gcno file lies beside its origin. Warns of damaged
// ones.
void gcda_tree_name_functions(const struct context *context, struct gcda_tree *tree);
