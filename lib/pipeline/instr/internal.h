// internal.h: the sum of some instrumentation files, for a report.
#pragma once
#include "pipeline/instr/instr.h"

// A zeroed one is safe to free.
struct instr_total {
	struct instr_file file; // Its records are listed in file.profile.
	struct instr_loaded loaded;
	struct job *job;
};

// Any bad file is an error.
bool instr_total_load(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err);
void instr_total_free(struct instr_total *total);
