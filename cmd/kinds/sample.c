#include "kinds/kind.h"

#include "pipeline/sample/sample.h"
#include <inttypes.h>

enum pass { PASS_LAST, PASS_BASE, PASS_1, PASS_2, PASS_3, PASSES };

struct read_args {
	bool flow_sensitive, contextless;
	int pass;
	struct sample_threshold hot, cold;
};

static const char *const passes[PASSES + 1] = {[PASS_LAST] = "PassLast",
                                               [PASS_BASE] = "Base",
                                               [PASS_1] = "Pass1",
                                               [PASS_2] = "Pass2",
                                               [PASS_3] = "Pass3"};
static const uint32_t bits_of_pass[PASSES] = {
	[PASS_BASE] = 8, [PASS_1] = 14, [PASS_2] = 20, [PASS_3] = 26};

// llvm-profdata takes the thresholds in every command, so we do too.
static const char *outside_overlap(const struct call *call)
{
	return call->command == &overlap_command ? NULL : "outside overlap";
}

static const char *outside_merge(const struct call *call)
{
	return call->command == &merge_command ? NULL : "outside merge";
}

#define READ(name) offsetof(struct read_args, name)

static const struct flag read_flags[] = {
	{"profile-isfs", NULL, FLAG_BOOL, READ(flow_sensitive), NULL,
         "inputs have flow-sensitive discriminators"},
	{"fs-discriminator-pass", NULL, FLAG_CHOICE, READ(pass), "PASS",
         "keep the discriminator bits up to PASS", .choices = passes},
	{"profile-summary-contextless", NULL, FLAG_BOOL, READ(contextless), NULL,
         "=false counts each context in the summary"},
	{"profile-summary-cutoff-hot", NULL, FLAG_NUMBER, READ(hot.cutoff), "N",
         "hot counts hold N millionths (default: 990000)", .idle = outside_overlap},
	{"profile-summary-cutoff-cold", NULL, FLAG_NUMBER, READ(cold.cutoff), "N",
         "cold counts lie past N millionths (default: 999999)", .idle = outside_merge},
	{"profile-summary-hot-count", NULL, FLAG_NUMBER, READ(hot.count), "N",
         "counts from N up are hot", .idle = outside_overlap},
	{"profile-summary-cold-count", NULL, FLAG_NUMBER, READ(cold.count), "N",
         "totals below N are cold", .idle = outside_merge},
	{0},
};

const struct flag_group sample_read_flags = {
	.title = "Reading sample profiles",
	.flags = read_flags,
	.size = sizeof(struct read_args),
	.defaults = &(const struct read_args){.contextless = true,
                                              .hot = {SUMMARY_HOT_CUTOFF},
                                              .cold = {SUMMARY_COLD_CUTOFF}},
	.only_for = FOR_SAMPLE,
};

struct sample_read_options sample_read_options_of(const struct call *call)
{
	const struct read_args *args = call_args(call, &sample_read_flags);
	return (struct sample_read_options){args->flow_sensitive, bits_of_pass[args->pass],
	                                    !args->contextless, *binary_of(call)};
}

static bool check_threshold(const struct call *call, const char *count_flag,
                            struct sample_threshold *threshold, struct error *err)
{
	threshold->has_count = call_has(call, count_flag);
	return threshold->cutoff < SUMMARY_SCALE ||
	       error_set(err, ERROR_USAGE, "a summary's cutoff is at most %d, not %" PRIu64,
	                 SUMMARY_SCALE - 1, threshold->cutoff);
}

bool sample_hot_threshold_of(const struct call *call, struct sample_threshold *threshold,
                             struct error *err)
{
	*threshold = ((const struct read_args *)call_args(call, &sample_read_flags))->hot;
	return check_threshold(call, "profile-summary-hot-count", threshold, err);
}

struct sample_merge_args {
	struct sample_job_options options;
	int layout;
};

static const char *const layouts[] = {
	[LAYOUT_AS_IT_IS] = "none", [LAYOUT_NESTED] = "nest", [LAYOUT_FLAT] = "flat", NULL};

static enum sample_encoding encoding_of(const struct merge_args *args)
{
	static const enum sample_encoding encodings[] = {[FORMAT_TEXT] = SAMPLE_TEXT,
	                                                 [FORMAT_BINARY] = SAMPLE_BINARY,
	                                                 [FORMAT_EXTBINARY] = SAMPLE_EXTENSIBLE,
	                                                 [FORMAT_GCC] = SAMPLE_GCC};
	return args->format == FORMAT_DEFAULT ? sample_default_encoding(args->llvm)
	                                      : encodings[args->format];
}

// Under --append, a total that exists may have another encoding than the default.
static bool cannot_be(const struct call *call, enum sample_encoding encoding)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	return encoding_of(args) != encoding &&
	       (args->format != FORMAT_DEFAULT || !call->total.size);
}

static const char *unless_extensible(const struct call *call)
{
	return cannot_be(call, SAMPLE_EXTENSIBLE) ? "without --extbinary" : NULL;
}

static const char *unless_extensible_or_text(const struct call *call)
{
	return cannot_be(call, SAMPLE_TEXT) ? unless_extensible(call) : NULL;
}

static const char *unless_gcc(const struct call *call)
{
	return cannot_be(call, SAMPLE_GCC) ? "without --gcc" : NULL;
}

#define OPTION(name) offsetof(struct sample_merge_args, options.name)

static const struct flag flags[] = {
	{"use-md5", NULL, FLAG_BOOL, OPTION(write.hash_names), NULL,
         "write hashes in place of names", .idle = unless_extensible},
	{"compress-all-sections", NULL, FLAG_BOOL, OPTION(write.compress), NULL,
         "compress each section with zlib", .idle = unless_extensible},
	{"gen-partial-profile", NULL, FLAG_BOOL, OPTION(write.partial), NULL,
         "mark it partial: absent functions are not cold", .idle = unless_extensible},
	{"split-layout", NULL, FLAG_BOOL, OPTION(write.split), NULL,
         "set apart the functions without inlined callees", .idle = unless_extensible_or_text},
	{"extbinary-write-vtable-type-prof", NULL, FLAG_BOOL, OPTION(write.vtables), NULL,
         "keep vtable counts in the extensible format"},
	{"prof-sym-list", NULL, FLAG_PATH, OPTION(symbol_file), "FILE",
         "add FILE's lines to the symbol list"},
	{"drop-profile-symbol-list", NULL, FLAG_BOOL, OPTION(drop_symbols), NULL,
         "ignore the inputs' symbol lists"},
	{"output-size-limit", NULL, FLAG_NUMBER, OPTION(write.size_limit), "BYTES",
         "drop the coldest functions until it fits"},
	{"afdo-version", NULL, FLAG_NUMBER, OPTION(write.afdo_version), "N",
         "for --gcc: 1, 2, 3 or 407 (default: the inputs', or 2)", .idle = unless_gcc},
	{"convert-sample-profile-layout", NULL, FLAG_CHOICE,
         offsetof(struct sample_merge_args, layout), "LAYOUT",
         "nest contexts, or make the profile flat", .choices = layouts},
	{"generate-merged-base-profiles", NULL, FLAG_BOOL, OPTION(keep_bases), NULL,
         "count nested contexts at the top level too", .needs = {"convert-sample-profile-layout"}},
	{"sample-merge-cold-context", NULL, FLAG_BOOL, OPTION(cold.merge), NULL,
         "shorten cold contexts and add them up"},
	{"sample-trim-cold-context", NULL, FLAG_BOOL, OPTION(cold.trim), NULL,
         "drop cold contexts"},
	{"sample-frame-depth-for-cold-context", NULL, FLAG_NUMBER, OPTION(cold.frames), "N",
         "shorten them to N frames (default: 1)", .needs = {"sample-merge-cold-context"}},
	{0},
};

const struct flag_group sample_merge_flags = {
	.title = "Sample profiles",
	.flags = flags,
	.size = sizeof(struct sample_merge_args),
	.defaults = &(const struct sample_merge_args){.options.cold.frames = 1},
	.only_for = FOR_SAMPLE,
};

static struct job *new_job(const struct call *call, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	const struct sample_merge_args *own = call_args(call, &sample_merge_flags);
	struct sample_job_options options = own->options;
	options.read = sample_read_options_of(call);
	options.function = args->function;
	options.no_function = args->no_function;
	options.remapping_file = args->remapping_file;
	options.layout = (enum sample_layout)own->layout;
	options.cold_threshold =
		((const struct read_args *)call_args(call, &sample_read_flags))->cold;
	options.encoding_is_default = args->format == FORMAT_DEFAULT;
	options.write.encoding = encoding_of(args);
	options.write.llvm = args->llvm;
	options.write.summary_per_context = options.read.summary_per_context;
	if (!options.cold.frames)
		error_set(err, ERROR_USAGE,
		          "--sample-frame-depth-for-cold-context must be at least 1");
	if (err->code ||
	    !check_threshold(call, "profile-summary-cold-count", &options.cold_threshold, err))
		return NULL;
	return sample_job_new(&options, &call->context, err);
}

#define SUPPLEMENT(name) offsetof(struct supplement_options, name)

static const struct flag supplement_flags[] = {
	{"supplement-instr-with-sample", NULL, FLAG_PATH, SUPPLEMENT(path), "FILE",
         "raise the cold functions that FILE's samples saw"},
	{"zero-counter-threshold", NULL, FLAG_REAL, SUPPLEMENT(zero_share), "SHARE",
         "with more zeros, only mark them (default: 0.7)",
         .needs = {"supplement-instr-with-sample"}},
	{"suppl-min-size-threshold", NULL, FLAG_NUMBER, SUPPLEMENT(least_counters), "N",
         "leave those of under N counters (default: 10)",
         .needs = {"supplement-instr-with-sample"}},
	{"instr-prof-cold-threshold", NULL, FLAG_NUMBER, SUPPLEMENT(cold_count), "N",
         "take those with no counter above N for cold", .needs = {"supplement-instr-with-sample"}},
	{0},
};

const struct flag_group sample_supplement_flags = {
	.title = "Samples as a supplement to instrumentation",
	.flags = supplement_flags,
	.size = sizeof(struct supplement_options),
	.defaults = &(const struct supplement_options){.zero_share = 0.7, .least_counters = 10},
	.only_for = FOR_INSTR,
};

bool sample_supplement_check(const struct call *call, const struct kind *kind,
                             const struct sources *sources, struct error *err)
{
	const struct supplement_options *options = call_args(call, &sample_supplement_flags);
	if (!options->path || (kind == &instr_kind && !instr_raw_is_wanted(call) &&
	                       sources->files.count == 1 && sources->files.items->weight == 1))
		return true;
	return error_set(err, ERROR_USAGE,
	                 "--supplement-instr-with-sample takes one instrumentation profile of "
	                 "weight 1, and no --raw");
}

const struct kind sample_kind = {
	.new_job = new_job, .show = sample_run_show, .overlap = sample_run_overlap};
