#include "base/stats.h"
#include "cli/cli.h"
#include "format/llvm_release.h"
#include "kinds/kind.h"
#include <inttypes.h>
#include <stdlib.h>

#define FIELD(name) offsetof(struct merge_args, name)
#define LLVM_KINDS (FOR_INSTR | FOR_SAMPLE | FOR_MEMPROF)

static const char *const failure_modes[] = {
	[FAIL_ON_ANY] = "any", [FAIL_ON_ALL] = "all", [FAIL_NEVER] = "warn", NULL};

static const struct flag flags[] = {
	{"output", "o", FLAG_PATH, FIELD(output), "FILE",
         "write the result here (default: standard output)", .brief = true},
	{"input-files", "f", FLAG_PATH, FIELD(input_files), "LIST",
         "read inputs from LIST: FILE or WEIGHT,FILE lines", .brief = true},
	{"weighted-input", NULL, FLAG_LIST, FIELD(weighted_inputs), "W,FILE", "count FILE W times",
         .brief = true},
	{"equal-shares", NULL, FLAG_BOOL, FIELD(equal_shares), NULL,
         "give each named file or folder an equal share", .brief = true},
	{"failure-mode", NULL, FLAG_CHOICE, FIELD(failure_mode), "MODE",
         "fail if any or all inputs are bad, or only warn", .choices = failure_modes,
         .brief = true},
	{"append", NULL, FLAG_BOOL, FIELD(append), NULL,
         "add to the output, under a lock, or create it"},
	{"remove-inputs", NULL, FLAG_BOOL, FIELD(remove_inputs), NULL,
         "delete each input once the output holds it"},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)", .brief = true},
	{"stats", NULL, FLAG_BOOL, FIELD(stats), NULL, "print the time and bytes of each phase"},
	{"shard", NULL, FLAG_TEXT, FIELD(shard), "I/N",
         "take only the I-th of N parts of the inputs"},
	{"dump-input-file-list", NULL, FLAG_BOOL, FIELD(dump_input_file_list), NULL,
         "print the inputs and their weights, and stop"},
	{"llvm", NULL, FLAG_NUMBER, FIELD(llvm), "N", "write what LLVM N writes (9 to 23)",
         .only_for = LLVM_KINDS, .brief = true},
	{"text", NULL, FLAG_WORD, FIELD(format), NULL, "write text", .constant = FORMAT_TEXT,
         .only_for = LLVM_KINDS, .brief = true},
	{"binary", NULL, FLAG_WORD, FIELD(format), NULL,
         "write an indexed or a raw binary sample profile", .constant = FORMAT_BINARY,
         .only_for = LLVM_KINDS},
	{"extbinary", NULL, FLAG_WORD, FIELD(format), NULL,
         "write an indexed or an extensible sample profile", .constant = FORMAT_EXTBINARY,
         .only_for = LLVM_KINDS},
	{"gcc", NULL, FLAG_WORD, FIELD(format), NULL, "write a sample profile for GCC's AutoFDO",
         .constant = FORMAT_GCC, .only_for = LLVM_KINDS},
	{"function", NULL, FLAG_TEXT, FIELD(function), "REGEX",
         "keep only the functions that match", .only_for = LLVM_KINDS},
	{"no-function", NULL, FLAG_TEXT, FIELD(no_function), "REGEX",
         "drop the functions that match", .only_for = LLVM_KINDS},
	{"remapping-file", "r", FLAG_PATH, FIELD(remapping_file), "FILE",
         "rename functions by FILE's OLD NEW lines", .only_for = LLVM_KINDS},
	{0},
};

const struct flag_group merge_flags = {
	.title = "Inputs and output",
	.flags = flags,
	.size = sizeof(struct merge_args),
	.defaults = &(const struct merge_args){.output = "-"},
};

static const struct flag limit_flags[] = {
	{"include", NULL, FLAG_LIST, offsetof(struct input_args, includes), "GLOB",
         "from folders, take only the files that match", .brief = true},
	{"max-skipped", NULL, FLAG_TEXT, offsetof(struct input_args, max_skipped), "N|P%",
         "allow up to N bad or empty inputs, or P percent"},
	{"min-inputs", NULL, FLAG_NUMBER, offsetof(struct input_args, min_inputs), "N",
         "fail unless N inputs have data"},
	{0},
};

const struct flag_group input_flags = {
	.title = "Choice of inputs", .flags = limit_flags, .size = sizeof(struct input_args)};

bool input_limits_of(const struct call *call, struct input_limits *limits, struct error *err)
{
	const struct input_args *args = call_args(call, &input_flags);
	const char *text = args->max_skipped;
	limits->min_inputs = args->min_inputs;
	limits->unit = text ? SKIPS_FILES : SKIPS_BY_MODE;
	if (!text || span_to_decimal(span_of(text), &limits->max_skipped))
		return true;
	char *end;
	double percent = strtod(text, &end);
	if (end == text || strcmp(end, "%") != 0 || !(percent >= 0 && percent <= 100))
		return error_set(err, ERROR_USAGE,
		                 "--max-skipped takes a number of files, or 0%% to 100%%, not '%s'",
		                 text);
	// In whole millionths, so that 0.7% of 1000 files is 7 and not 6.99.
	limits->unit = SKIPS_MILLIONTHS;
	limits->max_skipped = (uint64_t)(percent * 10000 + 0.5);
	return true;
}

static bool parse_shard(const char *text, struct merge_options *options, struct error *err)
{
	struct span second = span_of(text), first;
	uint64_t index, parts;
	if (!span_split(&second, '/', &first) || !span_to_decimal(first, &index) ||
	    !span_to_decimal(second, &parts) || !index || index > parts || parts > UINT32_MAX)
		return error_set(err, ERROR_USAGE, "--shard takes I/N with I from 1 to N, not '%s'",
		                 text);
	options->shard = (uint32_t)index;
	options->shards = (uint32_t)parts;
	return true;
}

static bool options_of(const struct call *call, struct merge_options *options, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	const struct input_args *inputs = call_args(call, &input_flags);
	const struct kind_args *asked = call_args(call, &kind_flags);
	*options = (struct merge_options){
		.output = args->output,
		.inputs = call->operands,
		.weighted_inputs = args->weighted_inputs,
		.includes = inputs->includes,
		.input_list = args->input_files,
		.kind = (enum profile_kind)asked->kind,
		.limits.mode = (enum failure_mode)args->failure_mode,
		.append = args->append && !args->dump_input_file_list,
		.remove_inputs = args->remove_inputs && !args->dump_input_file_list,
		.is_text = args->format == FORMAT_TEXT,
	};
	if (call_has(call, "llvm") && !llvm_release(args->llvm))
		return error_set(err, ERROR_USAGE,
		                 "--llvm takes a release from %d to %d, not %" PRIu64, LLVM_OLDEST,
		                 LLVM_NEWEST, args->llvm);
	return input_limits_of(call, &options->limits, err) &&
	       (!args->shard || parse_shard(args->shard, options, err));
}

static bool print_sources(const struct sources *sources, struct error *err)
{
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return false;
	for (size_t i = 0; i < sources->files.count; i++) {
		const struct merge_source *file = &sources->files.items[i];
		buffer_printf(&out.pending, "%" PRIu64 ",%s\n", file->weight, file->path);
	}
	return output_commit(&out, err);
}

static bool equalize_shares(const struct call *call, struct merge_run *merge, struct error *err)
{
	if (merge->kind == KIND_MEMPROF || merge->kind == KIND_COVERAGE)
		return error_set(err, ERROR_USAGE,
		                 "--equal-shares does not apply to %s profiles, whose use does not "
		                 "depend on shares",
		                 profile_kind_title(merge->kind));
	if (merge->sources.roots.count == 1)
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "--equal-shares has no effect on one input; name each workload's file "
		             "or folder");
	const struct sample_read_options samples = sample_read_options_of(call);
	return merge_equalize_shares(
		merge, &(struct view_request){.every_record = true, .samples = &samples}, err);
}

// Each workload must be all there, and readable by itself.
static bool check_equal_shares(const struct call *call, struct error *err)
{
	static const char *const rivals[] = {"append", "shard", "debug-info", "binary-file",
	                                     "correlate"};
	for (size_t i = 0; i < COUNT_OF(rivals); i++)
		if (call_has(call, rivals[i]))
			return error_set(
				err, ERROR_USAGE,
				"--equal-shares does not go with --%s; merge each workload first",
				rivals[i]);
	return true;
}

static struct job *new_job(void *state, struct error *err)
{
	const struct call *call = state;
	return kind_of(call->kind)->new_job(call, err);
}

static int merge_inputs(struct call *call, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	struct merge_options options;
	if (!options_of(call, &options, err) ||
	    (args->equal_shares && !check_equal_shares(call, err)))
		return 1;
	call_start_threads(call, args->threads);
	CLEANUP(merge_end)
	struct merge_run merge = {&options, &call->context, {.arena = &call->arena}};
	if (!merge_begin(&merge, err) ||
	    (args->equal_shares && !equalize_shares(call, &merge, err)))
		return 1;
	if (args->dump_input_file_list)
		return !print_sources(&merge.sources, err);
	if (!merge.has_work)
		return 0;
	options.is_text |= merge.kind == KIND_COVERAGE;
	call->kind = merge.kind;
	call->total = merge.total.bytes;
	// One merge may take inputs of both these kinds, so their flags are judged after it.
	bool may_mix = merge.kind == KIND_INSTR || merge.kind == KIND_MEMPROF;
	if (!may_mix)
		call_warn_of_idle_flags(call, 1U << merge.kind);
	binary_warn_if_idle(call, &merge.sources);
	if (!sample_supplement_check(call, &merge.sources, err) ||
	    !merge_complete(&merge, new_job, call, err))
		return 1;
	call->total = merge.total.bytes; // It is closed now.
	if (may_mix)
		call_warn_of_idle_flags(
			call, FOR_INSTR | (merge.tally.parts & PART_MEMPROF ? FOR_MEMPROF : 0));
	messages_sum_up(call);
	merge_tally_report(&merge.tally, &call->context);
	return 0;
}

static int run(struct call *call, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	struct stats stats;
	if (args->stats)
		stats_start(&stats);
	int status = merge_inputs(call, err);
	CLEANUP(buffer_free) struct buffer table = {0};
	stats_report(&table);
	if (!status)
		os_write(OS_STDERR, table.data, table.size);
	return status;
}

static const struct flag_group *const groups[] = {
	&merge_flags,           &input_flags,
	&instr_merge_flags,     &instr_raw_flags,
	&correlate_merge_flags, &binary_flags,
	&memprof_merge_flags,   &sample_supplement_flags,
	&sample_merge_flags,    &sample_read_flags,
	&source_flags,          &kind_flags,
	&message_flags,         NULL,
};

const struct command merge_command = {
	.name = "merge",
	.summary = "combine profiles into one",
	.operands = "FILE|FOLDER...",
	.examples = "  proftool merge *.profraw -o app.profdata\n"
		    "  proftool merge --sparse --failure-mode=all coverage/ -o total.profdata\n"
		    "  proftool merge run1/ run2/ -o merged/        # folders of .gcda files\n",
	.groups = groups,
	.run = run,
};
