// gcda.h: the flags and commands for GCC's .gcda files.
#pragma once
#include "kinds/kind.h"
#include "model/gcda/gcda.h"

extern const struct kind gcda_kind;

// Reads the file or folder that is one root of the sources. Any bad file is an error.
bool gcda_load(const struct call *call, struct sources *sources, size_t root,
               struct gcda_tree *tree, struct error *err);
