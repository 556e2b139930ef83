// flags.c: llvm-cov's flags. As there, every command takes most of them.
#include "cov/cov.h"

#define INPUT(name) offsetof(struct cov_input_args, name)
#define FILES(name) offsetof(struct cov_file_args, name)
#define FUNCTIONS(name) offsetof(struct cov_function_args, name)
#define OUTPUT(name) offsetof(struct cov_output_args, name)
#define EXPORT(name) offsetof(struct cov_export_args, name)
#define SHOW(name) offsetof(struct cov_show_args, name)

enum cov_format cov_format_of(const struct call *call)
{
	const struct cov_output_args *args = call_args(call, &cov_output_flags);
	bool is_own_json = args->format == COV_TEXT && call->command == &cov_export_command &&
	                   cov_form_of(call) != FORM_LLVM;
	return is_own_json ? COV_JSON : (enum cov_format)args->format;
}

static const char *unless_off(const struct call *call)
{
	const struct cov_input_args *args = call_args(call, &cov_input_flags);
	return args->uses_debuginfod ? "here: proftool reads local files only" : NULL;
}

static const char *in_export(const struct call *call)
{
	return call->command == &cov_export_command ? "on an export" : NULL;
}

static const char *without_table(const struct call *call)
{
	if (cov_form_of(call) == FORM_LLVM)
		return in_export(call);
	const struct cov_build_args *args = call_args(call, &cov_build_flags);
	bool has_table = call->command == &cov_report_command && cov_format_of(call) == COV_TEXT &&
	                 !args->lists_gaps;
	return has_table ? NULL : "without a table";
}

static const char *without_records(const struct call *call)
{
	enum cov_format format = cov_format_of(call);
	bool has_records = format == COV_LCOV || format == COV_JSON ||
	                   call_has(call, "json-file") || (format == COV_TEXT && in_export(call));
	return has_records ? NULL : "except on JSON and an exported tracefile";
}

static const char *without_names(const struct call *call)
{
	if (call->command == &cov_report_command && !call_has(call, "show-functions"))
		return "without --show-functions";
	return in_export(call);
}

#define OWN_REPORT "on a report in proftool's own form"

// A row's formats are the forms that it serves, or 0 for all.
static const char *outside_its_forms(const struct call *call, const struct flag *flag)
{
	return flag->formats && !(flag->formats & cov_form_of(call)) ? OWN_REPORT : NULL;
}

static const char *outside_listing(const struct call *call, const struct flag *flag)
{
	(void)flag;
	if (cov_form_of(call) != FORM_LLVM)
		return OWN_REPORT;
	bool is_listing = call->command == &cov_show_command && cov_format_of(call) == COV_TEXT;
	return is_listing ? NULL : "except on the text of `show`";
}

static const char *outside_tracefile(const struct call *call)
{
	return cov_format_of(call) == COV_LCOV ? NULL : "except on an exported tracefile";
}

static const char *outside_tracefile_or_llvm_json(const struct call *call)
{
	return cov_format_of(call) == COV_TEXT ? NULL : outside_tracefile(call);
}

static const char *outside_json(const struct call *call)
{
	return cov_format_of(call) == COV_TEXT ? NULL : "except on JSON";
}

static const char *without_pages(const struct call *call)
{
	return cov_format_of(call) == COV_HTML || call_has(call, "html") ? NULL : "without HTML";
}

static const char *on_pages(const struct call *call)
{
	return cov_format_of(call) == COV_HTML ? "on HTML" : NULL;
}

static const char *as_percent_on_pages(const struct call *call)
{
	const struct cov_show_args *args = call_args(call, &cov_show_flags);
	return args->branches && on_pages(call) ? "on HTML, which gives counts" : NULL;
}

static const char *without_folder(const struct call *call)
{
	return call_has(call, "output-dir") || call_has(call, "html")
	               ? NULL
	               : "without --output-dir or --html";
}

static const struct flag object_flags[] = {
	{"instr-profile", NULL, FLAG_PATH, INPUT(profile), "FILE|FOLDER",
         "the counts: a raw, text or indexed profile, or a folder of them", .brief = true},
	{"empty-profile", NULL, FLAG_BOOL, INPUT(is_profile_empty), NULL,
         "report as if nothing ran", .formats = FORM_LLVM | FORM_OBJECTS},
	{"object", NULL, FLAG_LIST, INPUT(objects), "FILE", "one more program, library or archive",
         .brief = true},
	{"arch", NULL, FLAG_LIST, INPUT(arches), "NAME",
         "the slice of a universal binary; once, or once for each object",
         .formats = FORM_LLVM | FORM_OBJECTS},
	{"compilation-dir", NULL, FLAG_PATH, INPUT(compilation_dir), "FOLDER",
         "take relative source paths from here"},
	{"debug-file-directory", NULL, FLAG_LIST, INPUT(debug_folders), "FOLDER",
         "look in FOLDER/.build-id for the binaries that the profile names",
         .formats = FORM_LLVM | FORM_OBJECTS},
	{"check-binary-ids", NULL, FLAG_BOOL, INPUT(checks_binary_ids), NULL,
         "fail if a binary that the profile names is missing", .formats = FORM_LLVM | FORM_OBJECTS},
	{"debuginfod", NULL, FLAG_BOOL, INPUT(uses_debuginfod), NULL, "only =false is supported",
         .idle = unless_off},
	{"dump", NULL, FLAG_BOOL, INPUT(dumps), NULL,
         "name every function that does not match the profile",
         .formats = FORM_LLVM | FORM_OBJECTS},
	{"num-threads", "j", FLAG_NUMBER, INPUT(threads), "N",
         "use N threads (default: one for each CPU)"},
	{0},
};

const struct flag_group cov_input_flags = {.title = "Inputs",
                                           .flags = object_flags,
                                           .size = sizeof(struct cov_input_args),
                                           .idle = outside_its_forms};

static const struct flag file_flags[] = {
	{"sources", NULL, FLAG_LIST, FILES(sources), "PATH",
         "report only on this source or folder, and the operands after it",
         .formats = FORM_LLVM | FORM_OBJECTS},
	{"ignore-filename-regex", NULL, FLAG_LIST, FILES(ignored_patterns), "REGEX",
         "leave out the sources whose paths match", .brief = true},
	{"path-equivalence", NULL, FLAG_LIST, FILES(equivalences), "FROM,TO",
         "the sources that were built in FROM are now in TO", .brief = true},
	{0},
};

const struct flag_group cov_file_flags = {.title = "Sources",
                                          .flags = file_flags,
                                          .size = sizeof(struct cov_file_args),
                                          .idle = outside_its_forms};

static const struct flag function_flags[] = {
	{"name", NULL, FLAG_LIST, FUNCTIONS(name_parts), "TEXT",
         "show the functions whose mangled names hold TEXT"},
	{"name-regex", NULL, FLAG_LIST, FUNCTIONS(name_patterns), "REGEX", "... or match REGEX"},
	{"name-allowlist", NULL, FLAG_LIST, FUNCTIONS(allowlists), "FILE",
         "... or match an allowlist_fun:PATTERN line of FILE"},
	{"line-coverage-lt", NULL, FLAG_REAL, FUNCTIONS(lines_below), "PERCENT",
         "show the functions with a lower line coverage"},
	{"line-coverage-gt", NULL, FLAG_REAL, FUNCTIONS(lines_above), "PERCENT", "... or a higher"},
	{"region-coverage-lt", NULL, FLAG_REAL, FUNCTIONS(regions_below), "PERCENT",
         "... or a lower region coverage"},
	{"region-coverage-gt", NULL, FLAG_REAL, FUNCTIONS(regions_above), "PERCENT",
         "... or a higher"},
	{0},
};

const struct flag_group cov_function_flags = {.title = "Functions",
                                              .flags = function_flags,
                                              .size = sizeof(struct cov_function_args),
                                              .idle = outside_listing};

static const char *const formats[] = {[COV_TEXT] = "text",         [COV_HTML] = "html",
                                      [COV_LCOV] = "lcov",         [COV_COBERTURA] = "cobertura",
                                      [COV_MARKDOWN] = "markdown", NULL};

static const struct flag output_flags[] = {
	{"format", NULL, FLAG_CHOICE, OUTPUT(format), "FORMAT",
         "text (for export: JSON), markdown, html (show), lcov or cobertura (export)",
         .choices = formats, .brief = true},
	{"json", NULL, FLAG_WORD, OUTPUT(format), NULL, "print the report as proftool's JSON",
         .constant = COV_JSON},
	{"markdown", NULL, FLAG_WORD, OUTPUT(format), NULL, "the same as --format=markdown",
         .constant = COV_MARKDOWN},
	{"show-region-summary", NULL, FLAG_BOOL, OUTPUT(shows_regions), NULL,
         "give tables the columns of regions (default)", .idle = without_table},
	{"show-branch-summary", NULL, FLAG_BOOL, OUTPUT(shows_branches), NULL,
         "... of branches (default)", .idle = without_table},
	{"show-instantiation-summary", NULL, FLAG_BOOL, OUTPUT(shows_instantiations), NULL,
         "... of instantiations", .idle = without_table},
	{"show-mcdc-summary", NULL, FLAG_BOOL, OUTPUT(shows_mcdc), NULL, "... of MC/DC conditions",
         .idle = without_table},
	{"summary-only", NULL, FLAG_BOOL, OUTPUT(summary_only), NULL,
         "export only the totals of each source", .idle = without_records},
	{"use-color", NULL, FLAG_BOOL, OUTPUT(uses_colour), NULL,
         "colour the text (default: on a terminal)", .idle = without_table},
	{"Xdemangler", NULL, FLAG_LIST, OUTPUT(demangler), "WORD",
         "a program that makes names readable; repeat it for each argument", .idle = without_names,
         .formats = FORM_LLVM},
	{"project-title", NULL, FLAG_TEXT, OUTPUT(title), "TEXT",
         "head the pages, or each file of --output-dir, with this", .idle = without_folder},
	{"tab-size", NULL, FLAG_NUMBER, OUTPUT(tab_size), "N", "the width of a tab in HTML",
         .idle = without_pages},
	{"coverage-watermark", NULL, FLAG_TEXT, OUTPUT(watermarks), "HIGH,LOW",
         "the percentages at which HTML changes colour", .idle = without_pages},
	{0},
};

const struct flag_group cov_output_flags = {
	.title = "Output",
	.flags = output_flags,
	.size = sizeof(struct cov_output_args),
	.idle = outside_its_forms,
	.defaults = &(const struct cov_output_args){.shows_regions = true, .shows_branches = true}};

static const struct flag report_flags[] = {
	{"show-functions", NULL, FLAG_BOOL, offsetof(struct cov_report_args, shows_functions), NULL,
         "a row for each function of the named sources", .brief = true, .formats = FORM_LLVM},
	{0},
};

const struct flag_group cov_report_flags = {.title = "report",
                                            .flags = report_flags,
                                            .size = sizeof(struct cov_report_args),
                                            .idle = outside_its_forms};

static const struct flag export_flags[] = {
	{"skip-expansions", NULL, FLAG_BOOL, EXPORT(skips_expansions), NULL,
         "leave the uses of macros out of JSON", .idle = outside_json, .brief = true,
         .formats = FORM_LLVM},
	{"skip-functions", NULL, FLAG_BOOL, EXPORT(skips_functions), NULL,
         "leave out the records of functions", .idle = outside_tracefile_or_llvm_json,
         .brief = true},
	{"skip-branches", NULL, FLAG_BOOL, EXPORT(skips_branches), NULL,
         "leave branches out of a tracefile", .idle = outside_tracefile},
	{"unify-instantiations", NULL, FLAG_BOOL, EXPORT(unifies_instantiations), NULL,
         "in a tracefile, sum the branches of a template's instances (default)",
         .idle = outside_tracefile, .formats = FORM_LLVM},
	{0},
};

const struct flag_group cov_export_flags = {
	.title = "export",
	.flags = export_flags,
	.size = sizeof(struct cov_export_args),
	.idle = outside_its_forms,
	.defaults = &(const struct cov_export_args){.unifies_instantiations = true}};

static const char *const branch_styles[] = {"count", "percent", NULL};

static const struct flag show_flags[] = {
	{"show-line-counts", NULL, FLAG_BOOL, SHOW(shows_counts), NULL,
         "give each line its count (default without --show-regions)"},
	{"show-regions", NULL, FLAG_BOOL, SHOW(shows_regions), NULL,
         "mark the counts of regions below their lines", .formats = FORM_LLVM},
	{"show-line-counts-or-regions", NULL, FLAG_BOOL, SHOW(shows_counts_and_regions), NULL,
         "give both line counts and region marks", .brief = true, .formats = FORM_LLVM},
	{"show-expansions", NULL, FLAG_BOOL, SHOW(shows_expansions), NULL,
         "show the text of each macro below its use", .brief = true, .formats = FORM_LLVM},
	{"show-instantiations", NULL, FLAG_BOOL, SHOW(shows_instantiations), NULL,
         "show each instance of a template (default)", .formats = FORM_LLVM},
	{"show-branches", NULL, FLAG_CHOICE, SHOW(branches), "STYLE",
         "show each branch, with a count or percent", .choices = branch_styles,
         .idle = as_percent_on_pages, .brief = true},
	{"show-mcdc", NULL, FLAG_BOOL, SHOW(shows_mcdc), NULL,
         "show the test vectors of each decision", .brief = true, .formats = FORM_LLVM},
	{"binary-counters", NULL, FLAG_BOOL, SHOW(has_binary_counters), NULL,
         "show counts as 0 or 1", .idle = on_pages, .formats = FORM_LLVM},
	{"output-dir", "o", FLAG_PATH, SHOW(folder), "FOLDER",
         "write a file for each source, and an index", .brief = true},
	{"show-created-time", NULL, FLAG_BOOL, SHOW(shows_created_time), NULL,
         "head each file with the profile's time (default)", .needs = {"output-dir"},
         .idle = on_pages, .formats = FORM_LLVM},
	{"show-directory-coverage", NULL, FLAG_BOOL, SHOW(shows_folders), NULL,
         "write an index for each folder", .needs = {"output-dir"}, .formats = FORM_LLVM},
	{0},
};

const struct flag_group cov_show_flags = {
	.title = "show",
	.flags = show_flags,
	.size = sizeof(struct cov_show_args),
	.idle = outside_its_forms,
	.defaults = &(const struct cov_show_args){.shows_instantiations = true,
                                                  .shows_created_time = true}};
