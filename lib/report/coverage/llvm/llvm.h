// llvm.h: llvm-cov's reports, byte for byte. Its oddities stay here, out of the model.
#pragma once
#include "base/context.h"
#include "io/output.h"
#include "model/coverage/regions.h"
#include "report/coverage/table.h"

// What a report is about.
struct llvm_report {
	const struct region_coverage *coverage;
	const struct context *context;
	VECTOR(const struct region_file *) files; // Those to report, in this order.
	bool has_named_files;                     // The user chose them.

	// By index among all files or functions. Each may be NULL.
	const char **disk_paths;  // Where a file's text is, if not at its path.
	struct span *shown_names; // Demangled.
	bool *is_chosen;          // By the filters of `show`.

	struct coverage_table table; // Its style is that of all text.
};

// totals.c: they need not agree with the lines of a file's view.

struct coverage_totals llvm_function_totals(const struct region_function *function,
                                            struct segments *scratch);

// A row for each of the report's files. The caller frees them.
struct coverage_row *llvm_file_rows(const struct llvm_report *report);

// By path.
void llvm_sort_files(struct llvm_report *report);

// summary.c

void llvm_put_file_table(struct llvm_report *report, struct buffer *out);
void llvm_put_function_tables(struct llvm_report *report, struct buffer *out);

// json.c and lcov.c

struct llvm_export_options {
	bool summary_only, skips_expansions, skips_functions, skips_branches;
	bool unifies_instantiations;
};

// It sorts the report's files.
void llvm_export_json(struct llvm_report *report, const struct llvm_export_options *options,
                      struct output *out);
void llvm_export_lcov(const struct llvm_report *report, const struct llvm_export_options *options,
                      struct output *out);

// show.c: sources with their counts.

enum llvm_branch_style { BRANCHES_HIDDEN, BRANCHES_AS_COUNTS, BRANCHES_AS_PERCENTAGES };

struct llvm_show_options {
	bool shows_counts, shows_markers, shows_expansions, shows_instantiations, shows_mcdc;
	enum llvm_branch_style branches;
	bool counts_are_flags;

	const char *folder;  // If not NULL, each source goes to a file of its own below it.
	const char *title;   // May be NULL.
	uint64_t created_ns; // Of the profile; 0 to leave it out.
	bool indexes_each_folder;
};

// out is not used with a folder.
bool llvm_show(struct llvm_report *report, const struct llvm_show_options *options,
               struct output *out, struct error *err);
