// llvm.h: joins the coverage mappings of objects with the counts of instrumentation profiles.
#pragma once
#include "merge/coverage/coverage.h"
#include "pipeline/sources.h"
#include "reader/coverage/mapping.h"
#include "report/coverage/html.h"
#include "report/coverage/llvm/llvm.h"

// llvm_load.c

// A program, library, object file or archive. Set the first two fields; loading sets the rest.
struct llvm_object {
	const char *path;
	const char *arch; // As object_file_open takes it.

	bool has_mapping;
	bool is_linked;       // A program or a shared library.
	struct span build_id; // Empty if it has none. It lives as long as the coverage.
	uint64_t names_key;   // Of its section of names, which its raw profiles repeat.
	record_runs runs;     // Its records, while it is being loaded.
};

uint64_t llvm_names_key(struct span names);

#define FOR_EACH_RECORD(id, object)                                           \
	for (const struct record_run *run = (object)->runs.items;             \
	     run && run < (object)->runs.items + (object)->runs.count; run++) \
		for (uint32_t id = run->first; (id) < run->first + run->count; (id)++)

struct llvm_mappings {
	const struct mapping_set *set;
	const struct llvm_object *objects;
	size_t num_objects;
};

struct llvm_inputs {
	struct llvm_object *objects; // Of a function that several have, the first one's counts.
	size_t num_objects;
	struct merge_source *profiles; // With none, nothing ran.
	size_t num_profiles;
	struct merge_tally *tally; // If not NULL, it may let bad profiles be skipped.

	const struct source_rules *rules; // May be NULL. Only their prefix maps apply.
	const char *compilation_dir;      // May be NULL.
	word_list debug_folders;   // Where to look for the objects that only the profile names.
	bool requires_all_objects; // One that the profile names and nobody has is an error.
	bool names_all_mismatches;

	// If set, it gives the counts in place of the profiles, for each record of the set. Every
	// variant of a function is then kept, where llvm-cov keeps the first.
	bool (*count_runs)(void *state, const struct llvm_mappings *mappings,
	                   struct mapping_counts *counts, struct arena *arena, struct error *err);
	void *state;
};

// Fills a zeroed coverage, which the caller frees also after a failure.
bool llvm_load(struct region_coverage *coverage, const struct llvm_inputs *inputs,
               const struct context *context, struct error *err);

// llvm.c

// Decodes every record of an object that lies in memory, and keeps none.
bool llvm_check_object(const struct input *in, struct profile_facts *facts, struct error *err);

// Fills an empty coverage, the coarser model in which each line and branch counts once.
void llvm_unify(const struct region_coverage *regions, struct coverage *coverage,
                struct pool *pool);

// Likewise for the report's files alone, which it sorts.
void llvm_unify_report(struct llvm_report *report, struct coverage *coverage);

// The pages of the report's files, with the totals of llvm-cov's table.
bool llvm_write_html(struct llvm_report *report, const struct coverage_html_options *options,
                     struct error *err);

// llvm_choose.c: what a report is about, by llvm-cov's flags.

// Regular expressions in llvm-cov's dialect. Zeroed, the list matches nothing.
typedef VECTOR(struct os_regex *) llvm_patterns;

// One that is invalid matches nothing, and earns a warning that names the flag.
void llvm_patterns_add(llvm_patterns *patterns, const word_list *texts, const char *flag,
                       const struct context *context);
bool llvm_patterns_match(const llvm_patterns *patterns, const char *text);
void llvm_patterns_free(llvm_patterns *patterns);

struct llvm_file_choice {
	word_list sources; // Files and folders. With none, all files are reported.
	word_list equivalences, ignored_patterns;
	const struct source_rules *rules; // Their prefix maps must have been applied.
	bool may_be_empty; // Otherwise, sources that name no file of the mapping stand for all.
};

// Sets the report's files and disk paths. The caller frees the vector of files.
bool llvm_choose_files(struct llvm_report *report, const struct llvm_file_choice *choice,
                       struct arena *arena, struct error *err);

struct llvm_threshold {
	enum coverage_measure measure;
	bool is_upper;
	double percent;
};

// A function must pass one of the name tests, if there are any, and likewise one threshold.
struct llvm_function_choice {
	word_list name_parts, name_patterns, allowlists;
	struct llvm_threshold thresholds[4];
	size_t num_thresholds;
};

bool llvm_choose_functions(struct llvm_report *report, const struct llvm_function_choice *choice,
                           struct arena *arena, struct error *err);

// Sets the report's shown names, from a program that gets a name on each line and answers likewise.
bool llvm_run_demangler(struct llvm_report *report, const word_list *command, struct arena *arena,
                        struct error *err);
