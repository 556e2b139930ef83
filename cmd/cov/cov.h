// cov.h: the `cov` commands, and the flags that their files share.
#pragma once
#include "cli/flags.h"
#include "io/output.h"
#include "pipeline/coverage/build.h"
#include "report/coverage/html.h"
#include "report/coverage/table.h"

extern const struct command cov_command, cov_report_command, cov_export_command, cov_show_command;

// flags.c

enum cov_format { COV_TEXT, COV_HTML, COV_LCOV, COV_COBERTURA, COV_MARKDOWN, COV_JSON };

// Bits, for the rows of the flags that serve only some.
enum cov_form {
	FORM_LLVM = 1,    // llvm-cov's command line, with its output.
	FORM_OBJECTS = 2, // The same objects and profile, but a flag or a format of our own.
	FORM_BUILD = 4,   // Folders and tracefiles.
};

struct cov_input_args {
	const char *profile, *compilation_dir;
	word_list objects, arches, debug_folders;
	bool is_profile_empty, checks_binary_ids, uses_debuginfod, dumps;
	uint64_t threads;
};

struct cov_file_args {
	word_list sources, equivalences, ignored_patterns;
};

struct cov_function_args {
	word_list name_parts, name_patterns, allowlists;
	double lines_below, lines_above, regions_below, regions_above;
};

struct cov_output_args {
	int format;
	bool shows_regions, shows_branches, shows_instantiations, shows_mcdc;
	bool summary_only, uses_colour;
	word_list demangler;
	const char *title, *watermarks;
	uint64_t tab_size;
};

struct cov_report_args {
	bool shows_functions;
};

struct cov_export_args {
	bool skips_expansions, skips_functions, skips_branches, unifies_instantiations;
};

struct cov_show_args {
	bool shows_counts, shows_regions, shows_counts_and_regions, shows_expansions;
	bool shows_instantiations, shows_mcdc, has_binary_counters;
	int branches; // As counts, or as percentages.
	const char *folder;
	bool shows_created_time, shows_folders;
};

// Every command has the first four.
extern const struct flag_group cov_input_flags, cov_file_flags, cov_function_flags,
	cov_output_flags, cov_report_flags, cov_export_flags, cov_show_flags;

enum cov_format cov_format_of(const struct call *call);

// cov.c

enum cov_form cov_form_of(const struct call *call);

// The prefix maps and patterns, which start from --source-root.
bool cov_source_rules(struct call *call, struct source_rules *rules, struct error *err);

struct text_style cov_text_style(const struct call *call, const struct output *out);
struct coverage_table cov_table(const struct call *call, const struct output *out);

// With a NULL folder, for that of -output-dir.
bool cov_html_options(const struct call *call, const char *folder,
                      struct coverage_html_options *options, struct error *err);

// llvm.c: llvm-cov's form of the commands, with objects and a profile.

int cov_run_llvm(struct call *call, struct error *err);

// Fills an empty coverage from the objects and the profile. An -object that is a folder or a
// tracefile is added to the build's inputs.
bool cov_load_llvm(struct call *call, struct coverage *coverage, struct build_options *build,
                   struct error *err);

// build.c: the other two forms.

struct cov_build_args {
	int markers;
	word_list excluded_lines;
	bool excludes_rust_tests;
	const char *root, *patch, *baseline;
	word_list gates[MEASURES];
	bool lists_gaps;
	const char *lcov_file, *cobertura_file, *json_file, *markdown_file, *html_folder;
};

extern const struct flag_group cov_build_flags;

int cov_run_build(struct call *call, struct error *err);
