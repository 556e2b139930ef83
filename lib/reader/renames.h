// renames.h: reads a --remapping-file, whose lines are "OLD NEW".
#pragma once
#include "base/error.h"
#include "model/renames.h"

bool renames_read(const char *path, struct renames *renames, struct error *err);
