// instr_raw.h: writes a sum of raw profiles as one that its program takes for its own.
#pragma once
#include "base/output.h"
#include "format/instr_raw_profile.h"

void instr_raw_write(const struct raw_total *totals, size_t count, struct output *out);
