// memprof_raw.h: reads a raw MemProf file, and turns its addresses into records.
#pragma once
#include "reader/memprof_binary.h"

bool memprof_raw_read(struct span bytes, struct memprof_binary *binary, struct memprof_file *file,
                      struct error *err);
