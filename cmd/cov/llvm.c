// llvm.c: turns llvm-cov's command line into the options of its reports.
#include "cov/cov.h"

#include "model/coverage/source_path.h"
#include "pipeline/coverage/llvm.h"
#include "pipeline/kinds.h"
#include "reader/coverage/tracefile.h"
#include "writer/coverage/coverage.h"

struct llvm_run {
	struct call *call;
	VECTOR(struct llvm_object) objects;
	word_list sources;
	struct build_options *build; // NULL in llvm-cov's form.
	struct source_rules rules;
	struct sources profiles;
	struct region_coverage coverage;
	struct llvm_report report;
	struct output out;
};

static void llvm_run_free(struct llvm_run *run)
{
	vector_free(&run->objects);
	vector_free(&run->sources);
	sources_free(&run->profiles);
	region_coverage_free(&run->coverage);
	vector_free(&run->report.files);
	output_discard(&run->out);
}

// The first operand is an object, unless -sources comes before it. All others are sources.
static void sort_operands(struct llvm_run *run)
{
	const struct call *call = run->call;
	const struct cov_file_args *files = call_args(call, &cov_file_flags);
	for (size_t operand = 0, flag = 0, source = 0; operand <= call->operands.count; operand++) {
		for (; flag < call->given.count && call->given.items[flag].num_operands == operand;
		     flag++)
			if (!strcmp(call->given.items[flag].flag->name, "sources"))
				*vector_push(&run->sources) = files->sources.items[source++];
		if (operand == call->operands.count)
			break;
		if (operand || source)
			*vector_push(&run->sources) = call->operands.items[operand];
		else
			*vector_push(&run->objects) = (struct llvm_object){call->operands.items[0]};
	}
}

static bool list_objects(struct llvm_run *run, struct error *err)
{
	const struct cov_input_args *args = call_args(run->call, &cov_input_flags);
	sort_operands(run);
	for (size_t i = 0; i < args->objects.count; i++) {
		if (run->build && build_takes(args->objects.items[i]))
			*vector_push(&run->build->inputs) = args->objects.items[i];
		else
			*vector_push(&run->objects) = (struct llvm_object){args->objects.items[i]};
	}
	if (!run->objects.count && !args->debug_folders.count)
		return error_set(err, ERROR_USAGE,
		                 "no program to report on; see `proftool %s --help`",
		                 run->call->command->name);
	if (args->arches.count > 1 && args->arches.count != run->objects.count)
		return error_set(err, ERROR_USAGE, "give -arch once, or once for each object");
	for (size_t i = 0; i < run->objects.count && args->arches.count; i++)
		run->objects.items[i].arch = args->arches.items[args->arches.count > 1 ? i : 0];
	return true;
}

static bool list_profiles(struct llvm_run *run, struct error *err)
{
	const struct cov_input_args *args = call_args(run->call, &cov_input_flags);
	const char *first = run->objects.count ? run->objects.items->path : NULL;
	if (!args->profile && first && os_type_of(first) == OS_NO_FILE)
		return error_from_errno(err, first, "open");
	if (!args->profile != args->is_profile_empty)
		return error_set(err, ERROR_USAGE,
		                 "give either -instr-profile or -empty-profile; or name a folder "
		                 "first, to have the programs and runs found");
	if (!args->profile)
		return true;
	if (!sources_add(&run->profiles, args->profile, 1, err))
		return false;
	sources_keep_profiles(&run->profiles, KIND_INSTR, &run->call->context);
	if (run->profiles.files.count)
		return true;
	return error_about(
		err, args->profile, ERROR_USAGE,
		"the folder holds no profile; did the programs run with LLVM_PROFILE_FILE set to "
		"it?");
}

static bool load(struct llvm_run *run, struct error *err)
{
	struct call *call = run->call;
	const struct cov_input_args *args = call_args(call, &cov_input_flags);
	const struct cov_file_args *files = call_args(call, &cov_file_flags);
	if (!list_objects(run, err) || !source_path_check_equivalences(&files->equivalences, err) ||
	    !cov_source_rules(call, &run->rules, err) || !list_profiles(run, err))
		return false;
	struct merge_tally tally = {0};
	if (run->build) {
		tally = merge_tally_for(&run->build->limits, run->profiles.files.count);
		tally.purpose = TALLY_FOR_REPORT;
		tally.min_inputs = 0; // The other inputs count too.
	}
	const struct llvm_inputs inputs = {
		.objects = run->objects.items,
		.num_objects = run->objects.count,
		.profiles = run->profiles.files.items,
		.num_profiles = run->profiles.files.count,
		.tally = run->build ? &tally : NULL,
		.rules = &run->rules,
		.compilation_dir = args->compilation_dir,
		.debug_folders = args->debug_folders,
		.requires_all_objects = args->checks_binary_ids,
		.names_all_mismatches = args->dumps,
	};
	// An error may borrow the path of an object that was found by its build id.
	if (!llvm_load(&run->coverage, &inputs, &call->context, err)) {
		arena_adopt(&call->arena, &run->coverage.arena);
		return false;
	}
	if (run->build)
		run->build->earlier_runs = tally.merged;
	for (size_t i = 0; i < run->objects.count; i++)
		if (!run->objects.items[i].has_mapping)
			context_warn(&call->context, WARNING_GENERAL, run->objects.items[i].path,
			             "it has no coverage mapping, and is passed over");
	const struct llvm_file_choice choice = {run->sources, files->equivalences,
	                                        files->ignored_patterns, &run->rules,
	                                        .may_be_empty = call->command == &cov_show_command};
	return llvm_choose_files(&run->report, &choice, &call->arena, err);
}

static bool demangle_names(struct llvm_run *run, struct error *err)
{
	const struct cov_output_args *args = call_args(run->call, &cov_output_flags);
	return !args->demangler.count ||
	       llvm_run_demangler(&run->report, &args->demangler, &run->call->arena, err);
}

static bool report(struct llvm_run *run, struct error *err)
{
	const struct cov_report_args *args = call_args(run->call, &cov_report_flags);
	if (!args->shows_functions) {
		llvm_put_file_table(&run->report, &run->out.pending);
		return true;
	}
	if (!run->report.has_named_files)
		return error_set(err, ERROR_USAGE,
		                 "-show-functions needs the sources to list, after the program");
	if (!demangle_names(run, err))
		return false;
	llvm_put_function_tables(&run->report, &run->out.pending);
	return true;
}

// It holds the records of llvm-cov's tracefile, so that the two formats agree.
static void export_cobertura(struct llvm_run *run, struct error *err)
{
	CLEANUP(output_discard) struct output text = {0};
	output_to_memory(&text);
	llvm_export_lcov(&run->report,
	                 &(struct llvm_export_options){.unifies_instantiations = true}, &text);
	struct tracefile file = {0};
	if (tracefile_read(buffer_span(&text.pending), &file, err))
		cobertura_write(&file.coverage, run->rules.root, run->call->context.pool,
		                &run->out);
	coverage_free(&file.coverage);
}

static void export(struct llvm_run *run, struct error *err)
{
	const struct cov_output_args *output = call_args(run->call, &cov_output_flags);
	const struct cov_export_args *args = call_args(run->call, &cov_export_flags);
	const struct llvm_export_options options = {
		.summary_only = output->summary_only,
		.skips_expansions = args->skips_expansions,
		.skips_functions = args->skips_functions,
		.skips_branches = args->skips_branches,
		.unifies_instantiations = args->unifies_instantiations,
	};
	output_guard_terminal(&run->out);
	if (output->format == COV_LCOV)
		llvm_export_lcov(&run->report, &options, &run->out);
	else if (output->format == COV_COBERTURA)
		export_cobertura(run, err);
	else
		llvm_export_json(&run->report, &options, &run->out);
}

static bool choose_functions(struct llvm_run *run, struct error *err)
{
	const struct cov_function_args *args = call_args(run->call, &cov_function_flags);
	const struct {
		const char *flag;
		struct llvm_threshold threshold;
	} thresholds[] = {
		{"line-coverage-lt", {MEASURE_LINES, true, args->lines_below}},
		{"line-coverage-gt", {MEASURE_LINES, false, args->lines_above}},
		{"region-coverage-lt", {MEASURE_REGIONS, true, args->regions_below}},
		{"region-coverage-gt", {MEASURE_REGIONS, false, args->regions_above}},
	};
	struct llvm_function_choice choice = {args->name_parts, args->name_patterns,
	                                      args->allowlists};
	for (size_t i = 0; i < COUNT_OF(thresholds); i++)
		if (call_has(run->call, thresholds[i].flag))
			choice.thresholds[choice.num_thresholds++] = thresholds[i].threshold;
	return llvm_choose_functions(&run->report, &choice, &run->call->arena, err);
}

static uint64_t profile_time(const struct sources *profiles)
{
	uint64_t latest = 0;
	for (size_t i = 0; i < profiles->files.count; i++) {
		struct os_status status;
		os_status_of(profiles->files.items[i].path, &status);
		latest = MAX(latest, status.modified_ns);
	}
	return latest;
}

static bool show(struct llvm_run *run, struct error *err)
{
	const struct call *call = run->call;
	const struct cov_show_args *args = call_args(call, &cov_show_flags);
	const struct cov_output_args *output = call_args(call, &cov_output_flags);
	struct llvm_show_options options = {
		.shows_counts = !args->shows_regions || args->shows_counts_and_regions ||
	                        call_has(call, "show-line-counts"),
		.shows_markers = args->shows_regions || args->shows_counts_and_regions,
		.shows_expansions = args->shows_expansions,
		.shows_instantiations = args->shows_instantiations,
		.shows_mcdc = args->shows_mcdc,
		.counts_are_flags = args->has_binary_counters || run->coverage.counts_are_flags,
		.folder = args->folder && *args->folder ? args->folder : NULL,
		.title = output->title,
		.indexes_each_folder = args->shows_folders,
	};
	if (call_has(call, "show-branches"))
		options.branches = args->branches ? BRANCHES_AS_PERCENTAGES : BRANCHES_AS_COUNTS;
	if (options.folder) {
		run->report.table.style = cov_text_style(call, &(struct output){0});
		options.created_ns = args->shows_created_time ? profile_time(&run->profiles) : 0;
	}
	return choose_functions(run, err) && demangle_names(run, err) &&
	       llvm_show(&run->report, &options, &run->out, err);
}

int cov_run_llvm(struct call *call, struct error *err)
{
	const struct cov_output_args *args = call_args(call, &cov_output_flags);
	CLEANUP(llvm_run_free) struct llvm_run run = {call, .profiles = {.arena = &call->arena}};
	struct coverage_html_options html;
	if ((args->format == COV_HTML && !cov_html_options(call, NULL, &html, err)) ||
	    !output_open(&run.out, "-", err))
		return 1;
	run.report = (struct llvm_report){&run.coverage, &call->context,
	                                  .table = cov_table(call, &run.out)};
	if (!load(&run, err))
		return 1;
	if (call->command == &cov_report_command)
		report(&run, err);
	else if (call->command == &cov_export_command)
		export(&run, err);
	else if (args->format == COV_HTML)
		llvm_write_html(&run.report, &html, err);
	else
		show(&run, err);
	return err->code || !output_commit(&run.out, err);
}

bool cov_load_llvm(struct call *call, struct coverage *coverage, struct build_options *build,
                   struct error *err)
{
	CLEANUP(llvm_run_free)
	struct llvm_run run = {call, .build = build, .profiles = {.arena = &call->arena}};
	run.report = (struct llvm_report){&run.coverage, &call->context};
	if (!load(&run, err))
		return false;
	llvm_unify_report(&run.report, coverage);
	return true;
}
