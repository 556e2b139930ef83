// memprof.h: reads a heap profile in any encoding.
#pragma once
#include "reader/memprof/binary.h"

// Whether these are a raw dump or YAML, which the instrumentation reader must not see.
bool memprof_is_all_of(struct span bytes);

// section is the offset of an indexed file's MemProf section, or 0 for a raw dump or YAML.
bool memprof_read(struct span bytes, uint64_t section, struct memprof_binary *binary,
                  struct memprof_file *file, struct error *err);
