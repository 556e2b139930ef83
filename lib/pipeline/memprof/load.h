// load.h: heap profiles as they are, for a report.
#pragma once
#include "model/memprof/file.h"
#include "pipeline/driver.h"

// Reads inputs of any encoding; the sum of several counts as a YAML file. It is an error if one has
// no MemProf data. With wants_names, an indexed file gets the functions' names from its counters
// and from the binary, which may be NULL.
bool memprof_load_sum(struct memprof_file *file, struct merge_source *sources, size_t count,
                      const char *binary, bool wants_names, const struct context *context,
                      struct error *err);
