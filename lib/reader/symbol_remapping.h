// symbol_remapping.h: reads the file that clang takes as -fprofile-remapping-file.
#pragma once
#include "base/error.h"
#include "symbol/remapping.h"

// Each line is "name", "type" or "encoding" and two fragments, or a comment.
bool symbol_remapping_parse(struct span text, struct symbol_remapping *remapping,
                            struct error *err);
bool symbol_remapping_read(const char *path, struct symbol_remapping *remapping, struct error *err);
