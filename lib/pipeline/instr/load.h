// load.h: one instrumentation file as it is, for a report.
#pragma once
#include "pipeline/driver.h"
#include "reader/instr/instr.h"

// One file with its records listed in file.profile, unmerged. A zeroed one is safe to free.
struct instr_loaded {
	struct instr_file file;
	struct input input;
	struct arena arena;
	struct instr_reader *reader;
};

// An empty file is an error.
bool instr_load(struct instr_loaded *loaded, struct merge_source *source,
                const struct context *context, struct error *err);
void instr_loaded_free(struct instr_loaded *loaded);
