// raw.h: reads a raw MemProf file, and turns its addresses into records.
#pragma once
#include "reader/memprof/binary.h"

// Does the checks that need no binary. The file gets no records.
bool memprof_raw_check(struct span bytes, struct memprof_file *file, struct error *err);

bool memprof_raw_read(struct span bytes, struct memprof_binary *binary, struct memprof_file *file,
                      struct error *err);
