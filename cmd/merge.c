#include "merge.h"

#include "cli/messages.h"
#include "fold.h"
#include "format/llvm_release.h"
#include "kinds/correlate.h"
#include "kinds/gcda.h"
#include "kinds/instr.h"
#include "kinds/memprof.h"
#include "kinds/sample.h"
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
	{"failure-mode", NULL, FLAG_CHOICE, FIELD(failure_mode), "MODE",
         "fail if any or all inputs are bad, or only warn", .choices = failure_modes,
         .brief = true},
	{"max-skipped", NULL, FLAG_TEXT, FIELD(max_skipped), "N|P%",
         "skip up to N bad inputs, or P percent of them"},
	{"include", NULL, FLAG_LIST, FIELD(includes), "GLOB",
         "from folders, take only the files that match"},
	{"append", NULL, FLAG_BOOL, FIELD(append), NULL,
         "add to the output, under a lock, or create it"},
	{"remove-inputs", NULL, FLAG_BOOL, FIELD(remove_inputs), NULL,
         "delete each input once the output holds it"},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)", .brief = true},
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

static bool gather(const struct call *call, struct sources *sources, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	size_t earlier_roots = sources->roots.count;
	sources->includes = &args->includes;
	bool ok = sources_add_operands(sources, call, err);
	for (size_t i = 0; ok && i < args->weighted_inputs.count; i++)
		ok = sources_add_weighted(sources, args->weighted_inputs.items[i], err);
	if (!ok || (args->input_files && !sources_add_list(sources, args->input_files, err)))
		return false;
	if (sources->roots.count == earlier_roots)
		return error_set(err, ERROR_USAGE, "no input files; see `proftool merge --help`");
	return true;
}

static bool require_files(const struct sources *sources, struct error *err)
{
	if (sources->files.count)
		return true;
	error_set(err, ERROR_USAGE, "no input files in this folder%s",
	          sources->includes->count ? " match --include" : "");
	return error_in_file(err, sources->roots.items[0].path);
}

struct shard {
	size_t begin, end, at;
};

static bool is_in_shard(void *state, const struct merge_source *file)
{
	(void)file;
	struct shard *shard = state;
	size_t index = shard->at++;
	return index >= shard->begin && index < shard->end;
}

// Keeps a contiguous part, so that merging the parts in order keeps the order of the inputs.
static bool keep_shard(const char *text, struct sources *sources, size_t totals, struct error *err)
{
	struct span second = span_of(text), first;
	uint64_t index, parts, count = sources->files.count - totals;
	if (!span_split(&second, '/', &first) || !span_to_decimal(first, &index) ||
	    !span_to_decimal(second, &parts) || !index || index > parts || parts > UINT32_MAX)
		return error_set(err, ERROR_USAGE, "--shard takes I/N with I from 1 to N, not '%s'",
		                 text);
	struct shard shard = {(size_t)fraction_of(count, (uint32_t)index - 1, (uint32_t)parts),
	                      (size_t)fraction_of(count, (uint32_t)index, (uint32_t)parts)};
	sources_filter(sources, totals, is_in_shard, &shard);
	return true;
}

static bool limit_skipping(const char *text, size_t inputs, struct merge_tally *tally,
                           struct error *err)
{
	tally->has_limit = true;
	if (tally->mode == FAIL_ON_ANY)
		tally->mode = FAIL_ON_ALL;
	if (span_to_decimal(span_of(text), &tally->limit))
		return true;
	char *end;
	double percent = strtod(text, &end);
	if (end == text || strcmp(end, "%") != 0 || !(percent >= 0 && percent <= 100))
		return error_set(err, ERROR_USAGE,
		                 "--max-skipped takes a number of files, or 0%% to 100%%, not '%s'",
		                 text);
	// In whole millionths, so that 0.7% of 1000 files is 7 and not 6.99.
	tally->limit = fraction_of(inputs, (uint32_t)(percent * 10000 + 0.5), 1000000);
	return true;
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

// A folder that holds the output would add the last result again on every run.
static void warn_if_output_is_found(const struct call *call, const char *output,
                                    const struct sources *sources)
{
	struct stat old, status;
	if (stat(output, &old) || !old.st_size)
		return;
	for (size_t i = 0; i < sources->files.count; i++) {
		const struct merge_source *file = &sources->files.items[i];
		if (file->relative && !stat(file->path, &status) && status.st_ino == old.st_ino &&
		    status.st_dev == old.st_dev)
			context_warn(&call->context, WARNING_GENERAL, file->path,
			             "the output lies in an input folder, so its old counts are "
			             "merged too");
	}
}

static bool run_job(const struct call *call, const struct kind *kind, struct fold *fold,
                    struct merge_tally *tally, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	struct sources *sources = fold->sources;
	CLEANUP(job_release) struct job *job = kind->new_job(call, err);
	CLEANUP(output_discard) struct output out = {0};
	if (!job || !output_open(&out, args->output, err))
		return false;
	if (args->format != FORMAT_TEXT && output_is_terminal(&out))
		return error_set(
			err, ERROR_USAGE,
			"a binary profile cannot go to a terminal; give -o FILE or --text");
	output_guard_terminal(&out);
	warn_if_output_is_found(call, args->output, sources);
	return job_add(job, sources->files.items, sources->files.count, tally, err) &&
	       job->type->finish(job, err) && job->type->write(job, &out, err) &&
	       fold_commit_file(fold, &out, err);
}

static bool has_folder(const struct sources *sources)
{
	for (size_t i = 0; i < sources->roots.count; i++)
		if (sources->roots.items[i].is_folder)
			return true;
	return false;
}

static bool merge_sources(struct call *call, const struct kind *kind, struct fold *fold,
                          struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	struct sources *sources = fold->sources;
	size_t totals = fold_count_totals(fold);
	struct merge_tally tally = {(enum failure_mode)args->failure_mode, .totals = totals};
	if (args->max_skipped &&
	    !limit_skipping(args->max_skipped, sources->files.count - totals, &tally, err))
		return false;
	if (!sample_supplement_check(call, kind, sources, err))
		return false;
	call_start_threads(call, args->threads);
	bool merged = kind->merge && has_folder(sources) ? fold_into_folder(fold, kind, &tally, err)
	                                                 : run_job(call, kind, fold, &tally, err);
	if (!merged)
		return false;
	messages_sum_up(call);
	merge_tally_report(&tally, &call->context);
	return true;
}

static bool merge(struct call *call, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	if (call_has(call, "llvm") && !llvm_release(args->llvm))
		return error_set(err, ERROR_USAGE,
		                 "--llvm takes a release from %d to %d, not %" PRIu64, LLVM_OLDEST,
		                 LLVM_NEWEST, args->llvm);
	CLEANUP(sources_free) struct sources sources = sources_new(call);
	CLEANUP(fold_end) struct fold fold = {0};
	if (!fold_begin(&fold, call, &sources, err) || !gather(call, &sources, err))
		return false;
	if (!fold_pick_inputs(&fold, err))
		return !err->code;
	// Before sharding, so that all shards agree, even one that gets no input.
	const struct kind *kind = args->dump_input_file_list ? NULL : kind_settle(call, &sources);
	if (kind != &gcda_kind && !require_files(&sources, err))
		return false;
	if (args->shard && !keep_shard(args->shard, &sources, fold_count_totals(&fold), err))
		return false;
	return kind ? merge_sources(call, kind, &fold, err) : print_sources(&sources, err);
}

static int run(struct call *call, struct error *err)
{
	return !merge(call, err);
}

static const struct flag_group *const groups[] = {
	&merge_flags,
	&instr_merge_flags,
	&instr_raw_flags,
	&correlate_merge_flags,
	&memprof_binary_flags,
	&memprof_merge_flags,
	&sample_supplement_flags,
	&sample_merge_flags,
	&sample_read_flags,
	&kind_flags,
	&message_flags,
	NULL,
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
