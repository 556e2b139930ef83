// raw.h: writes a sum of raw profiles as one that its program takes for its own.
#pragma once
#include "format/instr/raw_profile.h"
#include "io/output.h"

void instr_raw_write(const struct raw_total *totals, size_t count, struct output *out);
