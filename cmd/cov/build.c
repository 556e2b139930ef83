// build.c: proftool's own form of the `cov` commands: one sum, any number of outputs, and gates.
#include "cov/cov.h"

#include "cli/cli.h"
#include "io/path.h"
#include "kinds/kind.h"
#include "model/coverage/source_path.h"
#include "report/coverage/coverage.h"
#include "writer/coverage/coverage.h"

#define FIELD(name) offsetof(struct cov_build_args, name)
#define GATE "PERCENT[,[each:]GLOB]"

static const char *outside_text_report(const struct call *call)
{
	bool is_text = call->command == &cov_report_command && cov_format_of(call) == COV_TEXT;
	return is_text ? NULL : "except on the text of `report`";
}

static const char *without_changes(const struct call *call)
{
	enum cov_format format = cov_format_of(call);
	bool shows_changes = call->command == &cov_report_command || format == COV_HTML ||
	                     format >= COV_MARKDOWN || call_has(call, "html") ||
	                     call_has(call, "json-file") || call_has(call, "markdown-file");
	return shows_changes ? NULL : "on a listing, a tracefile or Cobertura";
}

static const struct flag flags[] = {
	{"source-root", NULL, FLAG_PATH, FIELD(root), "FOLDER",
         "the top of the checkout (default: the current folder)"},
	{"markers", NULL, FLAG_WORD, FIELD(markers), NULL,
         "honour LCOV_EXCL and GCOVR_EXCL markers (default for .gcno)",
         .constant = MARKERS_FOR_ALL},
	{"no-markers", NULL, FLAG_WORD, FIELD(markers), NULL, "ignore them",
         .constant = MARKERS_FOR_NONE},
	{"exclude-lines", NULL, FLAG_LIST, FIELD(excluded_lines), "REGEX",
         "leave out the lines that match"},
	{"exclude-rust-tests", NULL, FLAG_BOOL, FIELD(excludes_rust_tests), NULL,
         "leave out Rust's #[cfg(test)] and #[test] items"},
	{"patch", NULL, FLAG_PATH, FIELD(patch), "FILE",
         "count only the lines that this diff changes", .brief = true},
	{"baseline", NULL, FLAG_PATH, FIELD(baseline), "TRACEFILE",
         "say what has changed, and which lines lost their coverage", .idle = without_changes},
	{"uncovered", NULL, FLAG_BOOL, FIELD(lists_gaps), NULL,
         "list the gaps as FILE:LINE, and no table", .idle = outside_text_report},
	{"fail-under-lines", NULL, FLAG_LIST, FIELD(gates[MEASURE_LINES]), GATE,
         "exit 2 if fewer lines are covered", .brief = true},
	{"fail-under-functions", NULL, FLAG_LIST, FIELD(gates[MEASURE_FUNCTIONS]), GATE,
         "... functions"},
	{"fail-under-regions", NULL, FLAG_LIST, FIELD(gates[MEASURE_REGIONS]), GATE, "... regions"},
	{"fail-under-branches", NULL, FLAG_LIST, FIELD(gates[MEASURE_BRANCHES]), GATE,
         "... branches"},
	{"fail-under-mcdc", NULL, FLAG_LIST, FIELD(gates[MEASURE_MCDC]), GATE,
         "... outcomes of conditions"},
	{"lcov-file", NULL, FLAG_PATH, FIELD(lcov_file), "FILE",
         "also write a tracefile of all lines", .brief = true},
	{"cobertura-file", NULL, FLAG_PATH, FIELD(cobertura_file), "FILE",
         "... or Cobertura's XML"},
	{"json-file", NULL, FLAG_PATH, FIELD(json_file), "FILE", "also write the report as JSON"},
	{"markdown-file", NULL, FLAG_PATH, FIELD(markdown_file), "FILE", "... or as Markdown"},
	{"html", NULL, FLAG_PATH, FIELD(html_folder), "FOLDER", "... or as pages", .brief = true},
	{0},
};

const struct flag_group cov_build_flags = {.title = "Exclusions, gates and more outputs",
                                           .flags = flags,
                                           .size = sizeof(struct cov_build_args)};

struct build_run {
	struct call *call;
	const struct cov_build_args *args;
	struct build_options options;
	VECTOR(struct coverage_gate) gates;
	struct coverage coverage;
	struct coverage_report report;
};

static void build_run_free(struct build_run *run)
{
	vector_free(&run->options.inputs);
	vector_free(&run->options.own_files);
	vector_free(&run->gates);
	coverage_report_free(&run->report);
	coverage_free(&run->coverage);
}

static bool parse_gates(struct build_run *run, struct error *err)
{
	for (enum coverage_measure measure = 0; measure < MEASURES; measure++)
		for (size_t i = 0; i < run->args->gates[measure].count; i++)
			coverage_gate_parse(vector_push(&run->gates), measure,
			                    run->args->gates[measure].items[i], err);
	return !err->code;
}

static void add_words(word_list *list, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (words[i])
			*vector_push(list) = words[i];
}

// A second reader would find it empty, and an empty patch passes every gate.
static bool check_standard_input(const struct call *call, struct error *err)
{
	const struct cov_build_args *args = call_args(call, &cov_build_flags);
	const struct cov_input_args *inputs = call_args(call, &cov_input_flags);
	CLEANUP(vector_free) word_list paths = {0};
	add_words(&paths, call->operands.items, call->operands.count);
	add_words(&paths, inputs->objects.items, inputs->objects.count);
	add_words(&paths, (const char *[]){inputs->profile, args->patch, args->baseline}, 3);
	size_t readers = 0;
	for (size_t i = 0; i < paths.count; i++)
		readers += !strcmp(paths.items[i], "-") || !strcmp(paths.items[i], "/dev/stdin");
	return readers < 2 || error_set(err, ERROR_USAGE, "standard input can be read only once");
}

// Equal for all paths of one output. 0 if it replaces no file, as with a device or a pipe.
static uint64_t key_of_output(const char *path)
{
	enum os_file_type type = path ? os_type_of(path) : OS_NO_FILE;
	if (!path || (type && type != OS_REGULAR))
		return 0;
	CLEANUP(buffer_free) struct buffer place = {0};
	output_sibling(path, "", &place);
	const char *name = path_file_name(buffer_string(&place));
	uint64_t key = table_key_of_bytes(span_of(name));
	place.size = (size_t)(name - place.data);
	buffer_put_char(&place, '.');
	struct os_status folder;
	if (!os_status_of(buffer_string(&place), &folder))
		return 0;
	return table_key_of_pair(key, table_key_of_pair(folder.id.volume, folder.id.number));
}

static bool check_files_differ(const struct cov_build_args *args, struct error *err)
{
	const char *const paths[] = {args->lcov_file, args->cobertura_file, args->json_file,
	                             args->markdown_file};
	uint64_t keys[COUNT_OF(paths)];
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		keys[i] = key_of_output(paths[i]);
		for (size_t earlier = 0; keys[i] && earlier < i; earlier++)
			if (keys[earlier] == keys[i])
				return error_about(
					err, paths[i], ERROR_USAGE,
					"two reports would go there; give each a file of its own");
	}
	return true;
}

static bool load(struct build_run *run, struct error *err)
{
	struct call *call = run->call;
	const struct cov_build_args *args = run->args;
	const struct cov_input_args *inputs = call_args(call, &cov_input_flags);
	const struct cov_file_args *files = call_args(call, &cov_file_flags);
	struct build_options *options = &run->options;
	*options = (struct build_options){
		.includes = ((const struct input_args *)call_args(call, &input_flags))->includes,
		.compilation_folder = inputs->compilation_dir,
		.path_equivalences = files->equivalences,
		.markers = (enum marker_choice)args->markers,
		.ignored_sources = files->ignored_patterns,
		.excluded_lines = args->excluded_lines,
		.excludes_rust_tests = args->excludes_rust_tests,
		.patch = args->patch,
		.baseline = args->baseline,
		.names_all_paths = *(const bool *)call_args(call, &message_flags),
	};
	add_words(&options->own_files, (const char *[]){args->lcov_file, args->baseline}, 2);
	if (!check_standard_input(call, err) || !check_files_differ(args, err) ||
	    !input_limits_of(call, &options->limits, err) ||
	    !cov_source_rules(call, &options->rules, err) ||
	    !source_path_check_equivalences(&files->equivalences, err))
		return false;
	if (cov_form_of(call) == FORM_BUILD) {
		add_words(&options->inputs, call->operands.items, call->operands.count);
		add_words(&options->inputs, inputs->objects.items, inputs->objects.count);
		add_words(&options->inputs, &inputs->profile, 1);
	} else if (!cov_load_llvm(call, &run->coverage, options, err)) {
		return false;
	}
	return build_load(&run->coverage, options, &call->arena, &call->context, err);
}

// The flags that leave records out of a tracefile are only for the one that is exported.
static bool write_format(struct build_run *run, enum cov_format format, bool is_export,
                         struct output *out, struct error *err)
{
	const struct call *call = run->call;
	const struct cov_output_args *output = call_args(call, &cov_output_flags);
	const struct source_args *sources = call_args(call, &source_flags);
	struct tracefile_options options = {(uint64_t)sources->dialect};
	if (is_export && format == COV_LCOV) {
		const struct cov_export_args *args = call_args(call, &cov_export_flags);
		options = (struct tracefile_options){options.dialect, args->skips_functions,
		                                     args->skips_branches, output->summary_only};
	}
	if (format == COV_LCOV)
		return tracefile_write(&run->coverage, &options, &call->context, out, err);
	if (format == COV_COBERTURA)
		cobertura_write(&run->coverage, run->report.root, call->context.pool, out);
	else if (format == COV_JSON)
		coverage_write_json(&run->report, output->summary_only, call->context.pool, out);
	else
		coverage_write_markdown(&run->report, out);
	return true;
}

static bool write_files(struct build_run *run, struct error *err)
{
	const struct cov_build_args *args = run->args;
	const char *const paths[] = {[COV_LCOV] = args->lcov_file,
	                             [COV_COBERTURA] = args->cobertura_file,
	                             [COV_MARKDOWN] = args->markdown_file,
	                             [COV_JSON] = args->json_file};
	for (enum cov_format format = 0; format < COUNT_OF(paths); format++) {
		CLEANUP(output_discard) struct output out = {0};
		if (paths[format] &&
		    !(output_open(&out, paths[format], err) &&
		      write_format(run, format, false, &out, err) && output_commit(&out, err)))
			return false;
	}
	struct coverage_html_options html;
	return !args->html_folder ||
	       (cov_html_options(run->call, args->html_folder, &html, err) &&
	        coverage_html_write(&run->coverage, &html, &run->call->context, err));
}

static void put_table(const struct build_run *run, struct output *out)
{
	const struct coverage *coverage = &run->coverage;
	struct coverage_table table = cov_table(run->call, out);
	table.shows[MEASURE_REGIONS] &=
		coverage_totals(coverage, false).of[MEASURE_REGIONS].total > 0;
	table.counts_outcomes = true;
	table.shows[MEASURE_MCDC] |= run->args->gates[MEASURE_MCDC].count > 0;
	CLEANUP(vector_free) VECTOR(struct coverage_row) rows = {0};
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *source = &coverage->sources.items[i];
		struct coverage_row row = {source->path,
		                           coverage_source_totals(source, coverage->has_patch)};
		if (memcmp(&row.totals, &(struct coverage_totals){0}, sizeof row.totals) != 0)
			*vector_push(&rows) = row;
	}
	coverage_rows_shorten(rows.items, rows.count);
	coverage_table_put(&table, rows.items, rows.count, "TOTAL", &out->pending);
	if (coverage->has_baseline)
		coverage_write_changes(&run->report, out);
}

static bool write_report(struct build_run *run, const struct coverage_html_options *html,
                         struct error *err)
{
	const struct call *call = run->call;
	enum cov_format format = cov_format_of(call);
	if (format == COV_HTML)
		return coverage_html_write(&run->coverage, html, &call->context, err);
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return false;
	// Unlike the files beside it, which go on to be baselines, an export is narrowed to the
	// patch.
	if (run->coverage.has_patch && (format == COV_LCOV || format == COV_COBERTURA))
		coverage_keep_changed(&run->coverage);
	bool is_table = !outside_text_report(call) && !run->args->lists_gaps;
	if (!is_table) // It has colours, and guards its own names.
		output_guard_terminal(&out);
	if (is_table)
		put_table(run, &out);
	else if (format != COV_TEXT)
		write_format(run, format, true, &out, err);
	else if (call->command == &cov_show_command)
		coverage_write_listing(&run->report, call_has(call, "show-branches"),
		                       &call->context, &out);
	else
		coverage_write_gaps(&run->report, run->args->gates[MEASURE_BRANCHES].count, &out);
	return !err->code && output_commit(&out, err);
}

static int tell_verdicts(const struct build_run *run)
{
	int status = 0;
	for (size_t i = 0; i < run->report.verdicts.count; i++) {
		const struct gate_verdict *verdict = &run->report.verdicts.items[i];
		struct error miss = {.path = verdict->subject.size ? verdict->subject.data : NULL};
		if (verdict->passed) {
			context_warn(&run->call->context, WARNING_NOTE, miss.path, "%s",
			             verdict->text);
			continue;
		}
		error_set(&miss, ERROR_INCOMPATIBLE, "%s", verdict->text);
		messages_error(&miss);
		status = EXIT_GATE_MISSED;
	}
	return status;
}

// For what the rows of the flags cannot tell.
static void warn_of_idle_values(const struct call *call)
{
	enum cov_format format = cov_format_of(call);
	if (call_has(call, "lcov") && format != COV_LCOV && !call_has(call, "lcov-file"))
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "--lcov has no effect without --lcov-file or -format=lcov");
	if (call_has(call, "show-branches") && format == COV_TEXT &&
	    ((const struct cov_show_args *)call_args(call, &cov_show_flags))->branches)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "in proftool's own form, --show-branches gives counts");
}

static bool check_show_flags(const struct call *call, struct coverage_html_options *html,
                             struct error *err)
{
	if (cov_format_of(call) == COV_HTML)
		return cov_html_options(call, NULL, html, err);
	return !call_has(call, "output-dir") ||
	       error_set(err, ERROR_USAGE, "here, -output-dir needs -format=html");
}

int cov_run_build(struct call *call, struct error *err)
{
	CLEANUP(build_run_free) struct build_run run = {call, call_args(call, &cov_build_flags)};
	struct coverage_html_options html;
	warn_of_idle_values(call);
	if (!check_show_flags(call, &html, err) || !parse_gates(&run, err) || !load(&run, err))
		return 1;
	run.report = (struct coverage_report){&run.coverage, run.options.rules.root};
	for (size_t i = 0; i < run.gates.count; i++)
		coverage_report_judge(&run.report, &run.gates.items[i]);
	return write_files(&run, err) && write_report(&run, &html, err) ? tell_verdicts(&run) : 1;
}
