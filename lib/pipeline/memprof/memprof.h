// memprof.h: joins the stages for MemProf profiles.
#pragma once
#include "format/llvm_release.h"
#include "merge/memprof/memprof.h"
#include "model/instr/file.h"
#include "model/memprof/memprof.h"
#include "object/elf_file.h"
#include "pipeline/driver.h"

// memprof.c: merges MemProf data, as a part of the instrumentation job. An indexed file holds both
// kinds of data, so that one job takes both kinds of input and calls these steps beside its own.

// Zeroed options are the defaults.
struct memprof_options {
	struct binary_source binary; // The profiled program. Its strings must outlive the job.
	bool has_version;            // Otherwise the inputs or the release choose.
	uint64_t version;
	bool full_schema;
	bool random_hotness;
	uint64_t random_seed; // 0 takes the time.
	bool is_required;     // It is an error if no input has MemProf data.
	bool only_checks;     // Nothing will be added, so a raw dump needs no binary.
};

// A zeroed one is safe to free.
struct memprof_merge {
	struct memprof_options options;
	const struct llvm_release *release; // May be NULL.
	const struct context *context;
	struct memprof_binary *binary;
	struct memprof_sum sum; // Its profile is the result, after memprof_merge_finish.
	uint32_t wanted_section, indexed_version;
	uint32_t input_fields, total_fields; // The schemas' bits.
	bool has_total; // The total of --append has a section, whose version stays.
	bool has_front_end_input;
};

// False if the options contradict the release.
bool memprof_merge_init(struct memprof_merge *merge, const struct memprof_options *options,
                        const struct llvm_release *release, const struct context *context,
                        struct error *err);
void memprof_merge_free(struct memprof_merge *merge);

// Reads the item's MemProf data, if it has any, into a file in its arena. counts is its other
// part, or zeroed. It runs on any thread. The caller frees *file unless it is NULL.
bool memprof_merge_read(struct memprof_merge *merge, struct merge_item *item,
                        struct instr_file *counts, struct memprof_file **file);

// For each item in order: whether it fits the earlier ones, and then its adding. file may be NULL.
bool memprof_merge_accepts(const struct memprof_merge *merge, const struct instr_file *counts,
                           const struct memprof_file *file, struct error *err);
void memprof_merge_add(struct memprof_merge *merge, const struct instr_file *counts,
                       struct memprof_file *file, const struct merge_source *source);

bool memprof_merge_finish(struct memprof_merge *merge, bool writes_text, struct error *err);

// Chooses the section's version for a file of that version, and gives the version that the section
// needs.
uint32_t memprof_merge_plan(struct memprof_merge *merge, uint32_t indexed_version);

// The indexed writer's put_memprof.
bool memprof_merge_write(void *merge, uint64_t offset, struct buffer *section, struct error *err);

// load.c: heap profiles as they are, for a report.

// Reads inputs of any encoding; the sum of several counts as a YAML file. It is an error if one has
// no MemProf data. With wants_names, an indexed file gets the functions' names from its counters
// and from the binary, if one is named.
bool memprof_load_sum(struct memprof_file *file, struct merge_source *sources, size_t count,
                      const struct binary_source *binary, bool wants_names,
                      const struct context *context, struct error *err);
