#include "kinds/kind.h"

#include "format/encoding.h"
#include "report/sample/sample.h"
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

// Under --append, the total's encoding takes the place of the default.
static bool will_write(const struct call *call, enum sample_encoding encoding)
{
	static const enum encoding of_total[] = {[SAMPLE_EXTENSIBLE] = ENCODING_SAMPLE_EXTENSIBLE,
	                                         [SAMPLE_TEXT] = ENCODING_SAMPLE_TEXT,
	                                         [SAMPLE_GCC] = ENCODING_SAMPLE_GCC};
	const struct merge_args *args = call_args(call, &merge_flags);
	return args->format == FORMAT_DEFAULT && call->total.size
	               ? detect_encoding(call->total) == of_total[encoding]
	               : encoding_of(args) == encoding;
}

static const char *unless_extensible(const struct call *call)
{
	return will_write(call, SAMPLE_EXTENSIBLE) ? NULL : "without --extbinary";
}

static const char *unless_extensible_or_text(const struct call *call)
{
	return will_write(call, SAMPLE_TEXT) ? NULL : unless_extensible(call);
}

static const char *unless_gcc(const struct call *call)
{
	return will_write(call, SAMPLE_GCC) ? NULL : "without --gcc";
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

bool sample_supplement_check(const struct call *call, const struct sources *sources,
                             struct error *err)
{
	const struct supplement_options *options = call_args(call, &sample_supplement_flags);
	if (!options->path || (call->kind == KIND_INSTR && !instr_raw_is_wanted(call) &&
	                       sources->files.count == 1 && sources->files.items->weight == 1))
		return true;
	return error_set(err, ERROR_USAGE,
	                 "--supplement-instr-with-sample takes one instrumentation profile of "
	                 "weight 1, and no --raw");
}

static const struct flag show_rows[] = {
	{"show-sec-info-only", NULL, FLAG_BOOL, 0, NULL,
         "list only the sections of an extensible file"},
	{0},
};

const struct flag_group sample_show_flags = {
	.title = "Sample profiles",
	.flags = show_rows,
	.size = sizeof(bool),
	.only_for = FOR_SAMPLE,
	.idle = show_beside_format,
};

static bool show_sections(const struct call *call, struct sources *sources, struct output *out,
                          struct error *err)
{
	if (sources->files.count != 1)
		return error_set(err, ERROR_USAGE, "--show-sec-info-only takes one file");
	CLEANUP(vector_free) sample_section_list sections = {0};
	if (!sample_load_sections(sources->files.items, &sections, err))
		return false;
	if (sections.count)
		sample_show_sections(&sections, out);
	else
		context_warn(&call->context, WARNING_GENERAL, sources->files.items->path,
		             "only the extensible binary format has sections to list");
	return true;
}

static bool show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	const char *function =
		args->function && *args->function && !args->all_functions ? args->function : NULL;
	if (args->format == SHOW_YAML)
		return error_set(err, ERROR_USAGE,
		                 "sample profiles are not shown as YAML; try --json");
	if (*(const bool *)call_args(call, &sample_show_flags))
		return show_sections(call, sources, out, err);
	if (function && args->format == SHOW_JSON)
		return error_set(err, ERROR_USAGE,
		                 "the JSON of a sample profile lists every function, so it takes "
		                 "no --function");
	struct sample_read_options reading = sample_read_options_of(call);
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	CLEANUP(sample_profile_free) struct sample_profile profile = {names};
	if (!sample_load(&profile, sources->files.items, sources->files.count, &reading,
	                 &call->context, err))
		return false;
	const struct sample_show_options options = {
		.function = function,
		.as_json = args->format == SHOW_JSON,
		.demangles = args->demangle,
		.symbols = args->symbol_list,
		.summary = args->detailed_summary,
		.hot_functions = args->hot_function_list,
		.top_n = args->top_n,
	};
	sample_show(&profile, &options, call->context.pool, out);
	return true;
}

static const struct flag overlap_rows[] = {
	{"similarity-cutoff", NULL, FLAG_NUMBER, 0, "N",
         "also report each function less alike than N millionths"},
	{0},
};

const struct flag_group sample_overlap_flags = {.title = "Sample profiles",
                                                .flags = overlap_rows,
                                                .size = sizeof(uint64_t),
                                                .only_for = FOR_SAMPLE};

static bool overlap(const struct call *call, struct sources *sources, struct output *out,
                    struct error *err)
{
	const struct overlap_args *args = call_args(call, &overlap_flags);
	struct merge_source *files = sources->files.items;
	struct sample_read_options reading = sample_read_options_of(call);
	struct sample_overlap_options options = {
		.base_path = files[0].path,
		.test_path = files[1].path,
		.function = args->function,
		.similarity_cutoff = *(const uint64_t *)call_args(call, &sample_overlap_flags),
		.value_cutoff = args->value_cutoff,
		.hot = ((const struct read_args *)call_args(call, &sample_read_flags))->hot,
	};
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	CLEANUP(sample_profile_free) struct sample_profile base = {names};
	CLEANUP(sample_profile_free) struct sample_profile test = {names};
	if (!check_threshold(call, "profile-summary-hot-count", &options.hot, err) ||
	    !sample_load_pair(&base, &test, files, &reading, &call->context, err))
		return false;
	sample_overlap(&base, &test, &options, out);
	return true;
}

const struct kind sample_kind = {.new_job = new_job, .show = show, .overlap = overlap};
