// tree.h: reads and merges folders of .gcda files.
#pragma once
#include "merge/gcda/gcda.h"
#include "pipeline/driver.h"

// Sums the sources that have the same relative path, in their order and with their weights. A
// source outside any folder goes by its base name. The tree borrows the sources' paths.
// With a tally, its failure mode decides. Without one, the first bad source is the error.
bool gcda_tree_merge(const struct context *context, enum gcda_manner manner,
                     struct merge_source *sources, size_t count, struct merge_tally *tally,
                     struct gcda_tree *tree, struct error *err);
