// cov.c: the `cov` commands, and what their forms share.
#include "cov/cov.h"

#include "cli/cli.h"
#include "io/text.h"
#include "kinds/kind.h"
#include "model/coverage/source_path.h"
#include <stdlib.h>

enum cov_form cov_form_of(const struct call *call)
{
	const struct cov_input_args *inputs = call_args(call, &cov_input_flags);
	const struct cov_output_args *output = call_args(call, &cov_output_flags);
	bool starts_with_source = false, is_own = output->format >= COV_MARKDOWN ||
	                                          call_has(call, "lcov") ||
	                                          call_has(call, "no-exception-branches");
	for (size_t i = 0; i < call->given.count; i++) {
		const struct given_flag *given = &call->given.items[i];
		is_own |= given->group == &cov_build_flags || given->group == &input_flags;
		starts_with_source |= !given->num_operands && !strcmp(given->flag->name, "sources");
	}
	if (call->operands.count && !starts_with_source && build_takes(call->operands.items[0]))
		return FORM_BUILD;
	for (size_t i = 0; i < inputs->objects.count && !is_own; i++)
		is_own = build_takes(inputs->objects.items[i]);
	return is_own ? FORM_OBJECTS : FORM_LLVM;
}

bool cov_source_rules(struct call *call, struct source_rules *rules, struct error *err)
{
	const struct cov_build_args *build = call_args(call, &cov_build_flags);
	CLEANUP(memory_release) char *folder = os_current_folder();
	if (!folder)
		return error_from_errno(err, NULL, "find the current folder");
	CLEANUP(buffer_free) struct buffer root = {0};
	source_path_put_joined(&root, span_of(folder), span_of(build->root ? build->root : ""));
	*rules = ((const struct source_args *)call_args(call, &source_flags))->rules;
	rules->root = arena_copy_span(&call->arena, buffer_span(&root)).data;
	return source_rules_check(rules, err);
}

struct text_style cov_text_style(const struct call *call, const struct output *out)
{
	const struct cov_output_args *args = call_args(call, &cov_output_flags);
	struct text_style style = {args->uses_colour, output_is_terminal(out)};
	if (!call_has(call, "use-color"))
		style.has_colour = style.is_terminal && colour_is_welcome();
	return style;
}

struct coverage_table cov_table(const struct call *call, const struct output *out)
{
	const struct cov_output_args *args = call_args(call, &cov_output_flags);
	return (struct coverage_table){
		cov_text_style(call, out),
		{
			[MEASURE_LINES] = true,
			[MEASURE_FUNCTIONS] = true,
			[MEASURE_INSTANTIATIONS] = args->shows_instantiations,
			[MEASURE_REGIONS] = args->shows_regions,
			[MEASURE_BRANCHES] = args->shows_branches,
			[MEASURE_MCDC] = args->shows_mcdc,
		}};
}

static bool parse_watermarks(const char *text, struct coverage_html_options *options)
{
	char *comma, *end;
	options->high_watermark = strtod(text, &comma);
	if (comma == text || *comma != ',')
		return false;
	options->low_watermark = strtod(comma + 1, &end);
	return end > comma + 1 && !*end && options->low_watermark >= 0 &&
	       options->low_watermark < options->high_watermark && options->high_watermark <= 100;
}

bool cov_html_options(const struct call *call, const char *folder,
                      struct coverage_html_options *options, struct error *err)
{
	const struct cov_output_args *args = call_args(call, &cov_output_flags);
	if (!folder)
		folder = ((const struct cov_show_args *)call_args(call, &cov_show_flags))->folder;
	*options = (struct coverage_html_options){COVERAGE_HTML_DEFAULTS, .folder = folder};
	if (args->title)
		options->title = args->title;
	if (call_has(call, "tab-size"))
		options->tab_size = args->tab_size;
	if (!folder)
		return error_set(err, ERROR_USAGE, "-format=html needs -output-dir=FOLDER");
	return !args->watermarks || parse_watermarks(args->watermarks, options) ||
	       error_set(err, ERROR_USAGE,
	                 "-coverage-watermark takes two percentages, HIGH,LOW, not '%s'",
	                 args->watermarks);
}

static bool check_format(const struct call *call, struct error *err)
{
	const struct cov_output_args *args = call_args(call, &cov_output_flags);
	if (args->format == COV_HTML && call->command != &cov_show_command)
		return error_set(err, ERROR_USAGE, "-format=html is for `cov show`");
	if (args->format == COV_LCOV && call->command != &cov_export_command)
		return error_set(err, ERROR_USAGE, "-format=lcov is for `cov export`");
	if (args->format == COV_COBERTURA && call->command != &cov_export_command)
		return error_set(err, ERROR_USAGE, "-format=cobertura is for `cov export`");
	if (args->format >= COV_MARKDOWN && call->command == &cov_show_command)
		return error_set(err, ERROR_USAGE, "Markdown and JSON are for `cov report`");
	return true;
}

static int run(struct call *call, struct error *err)
{
	const struct cov_input_args *inputs = call_args(call, &cov_input_flags);
	if (!check_format(call, err))
		return 1;
	call_warn_of_idle_flags(call, FOR_COVERAGE);
	call_start_threads(call, inputs->threads);
	return cov_form_of(call) == FORM_LLVM ? cov_run_llvm(call, err) : cov_run_build(call, err);
}

#define SHARED_GROUPS                                                                     \
	&cov_input_flags, &cov_file_flags, &source_flags, &input_flags, &cov_build_flags, \
		&cov_function_flags, &cov_output_flags, &message_flags
#define OPERANDS "FOLDER|TRACEFILE... | PROGRAM [SOURCE...]"

const struct command cov_report_command = {
	.name = "cov report",
	.summary = "print a table of each source's coverage",
	.operands = OPERANDS,
	.examples = "  proftool cov report build/ runs/ --patch=pr.diff --fail-under-lines=80\n"
		    "  proftool cov report ./app -instr-profile=runs/\n",
	.groups = (const struct flag_group *const[]){SHARED_GROUPS, &cov_report_flags, NULL},
	.run = run,
};

const struct command cov_export_command = {
	.name = "cov export",
	.summary = "print the coverage as JSON, an lcov tracefile or Cobertura",
	.operands = OPERANDS,
	.examples = "  proftool cov export -format=cobertura build/ >coverage.xml\n"
		    "  proftool cov export -format=lcov ./app -object libapp.so "
		    "-instr-profile=runs/ >app.info\n",
	.groups = (const struct flag_group *const[]){SHARED_GROUPS, &cov_export_flags, NULL},
	.run = run,
};

const struct command cov_show_command = {
	.name = "cov show",
	.summary = "show the sources with their counts, as text or HTML",
	.operands = OPERANDS,
	.examples = "  proftool cov show build/ runs/ -format=html -o pages/\n"
		    "  proftool cov show ./app -instr-profile=runs/ src/main.c\n"
		    "  proftool cov show ./app -instr-profile=runs/ -format=html -o pages/\n",
	.groups = (const struct flag_group *const[]){SHARED_GROUPS, &cov_show_flags, NULL},
	.run = run,
};

static int refuse_without_subcommand(struct call *call, struct error *err)
{
	if (!call->operands.count)
		return !error_set(err, ERROR_USAGE, "no subcommand; see `proftool cov --help`");
	return !error_set(err, ERROR_USAGE,
	                  "'%s' is no subcommand, or is not first; see `proftool cov --help`",
	                  call->operands.items[0]);
}

const struct command cov_command = {
	.name = "cov",
	.summary = "report source coverage, in place of llvm-cov, lcov and genhtml",
	.operands = OPERANDS,
	.examples = "  proftool cov report build/ runs/ --patch=pr.diff --fail-under-lines=80\n"
		    "  proftool cov report ./app -instr-profile=runs/\n"
		    "  proftool cov export -format=lcov ./app -instr-profile=runs/ >app.info\n",
	.groups = (const struct flag_group *const[]){SHARED_GROUPS, &cov_report_flags,
                                                     &cov_export_flags, &cov_show_flags, NULL},
	.subcommands = (const struct command *const[]){&cov_report_command, &cov_export_command,
                                                       &cov_show_command, NULL},
	.run = refuse_without_subcommand,
};
