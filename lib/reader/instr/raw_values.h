// raw_values.h: the value blocks of a raw profile, with addresses turned into name hashes.
#pragma once
#include "reader/instr/raw_records.h"

// Reads the blocks at c, one for each of the binary's sited records, into run's observations.
bool raw_values_read(struct cursor *c, const struct raw_module *module,
                     const struct raw_binary *binary, struct pool *pool, struct arena *arena,
                     struct instr_run *run);
