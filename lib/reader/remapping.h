// remapping.h: reads the files that say which names stand for one function.
#pragma once
#include "base/error.h"
#include "model/renames.h"
#include "symbol/remapping.h"

// The --remapping-file of merge, whose lines are "OLD NEW".
bool renames_read(const char *path, struct renames *renames, struct error *err);

// The -fprofile-remapping-file of clang. Each line is "name", "type" or "encoding" and two
// fragments.
bool symbol_remapping_parse(struct span text, struct symbol_remapping *remapping,
                            struct error *err);
bool symbol_remapping_read(const char *path, struct symbol_remapping *remapping, struct error *err);
