// section.h: reads the MemProf section of an indexed file, in any version.
#pragma once
#include "base/error.h"
#include "model/memprof/file.h"

// bytes is the whole file, from whose start the section's offsets count.
bool memprof_section_read(struct span bytes, uint64_t offset, struct memprof_file *file,
                          struct error *err);
