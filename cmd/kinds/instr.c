#include "kinds/kind.h"

#include "algo/sort.h"
#include "format/encoding.h"
#include "model/summary.h"
#include "pipeline/instr/instr.h"

#define FIELD(name) offsetof(struct instr_job_options, name)

static const char *on_text(const struct call *call)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	return args->format == FORMAT_TEXT ? "on text" : NULL;
}

static const struct flag flags[] = {
	{"sparse", NULL, FLAG_BOOL, FIELD(sparse), NULL, "drop the functions that never ran",
         .brief = true},
	{"subtract", NULL, FLAG_LIST, FIELD(subtracted), "FILE",
         "take FILE's counts off the sum, down to zero"},
	{"keep-vtable-symbols", NULL, FLAG_BOOL, FIELD(keeps_vtable_names), NULL,
         "keep the names of vtables"},
	{"write-prev-version", NULL, FLAG_BOOL, FIELD(previous_version), NULL,
         "write at most indexed version 11", .idle = on_text},
	{"temporal-profile-trace-reservoir-size", NULL, FLAG_NUMBER, FIELD(trace_capacity), "N",
         "keep at most N traces (default: 100)"},
	{"temporal-profile-max-trace-length", NULL, FLAG_NUMBER, FIELD(longest_trace), "N",
         "cut traces to N functions (default: 10000)"},
	{0},
};

const struct flag_group instr_merge_flags = {
	.title = "Instrumentation profiles",
	.flags = flags,
	.size = sizeof(struct instr_job_options),
	.defaults = &(const struct instr_job_options){INSTR_JOB_DEFAULTS},
	.only_for = FOR_INSTR,
};

static const struct flag raw_rows[] = {
	{"raw", NULL, FLAG_BOOL, 0, NULL, "sum raw profiles into one that a %m pool accepts"},
	{0},
};

const struct flag_group instr_raw_flags = {
	.title = "Raw output",
	.flags = raw_rows,
	.size = sizeof(bool),
	.only_for = FOR_INSTR,
};

// A raw output keeps the records, names and version of its inputs.
static bool changes_content(const struct given_flag *given)
{
	static const char *const names[] = {"text",        "binary",         "extbinary",
	                                    "gcc",         "llvm",           "function",
	                                    "no-function", "remapping-file", "prefix-map"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(given->flag->name, names[i]))
			return true;
	return given->group == &instr_merge_flags || given->group == &correlate_merge_flags;
}

bool instr_raw_is_wanted(const struct call *call)
{
	return *(const bool *)call_args(call, &instr_raw_flags) ||
	       detect_encoding(call->total) == ENCODING_INSTR_RAW;
}

static struct job *new_raw_job(const struct call *call, struct error *err)
{
	for (size_t i = 0; i < call->given.count; i++) {
		const struct given_flag *given = &call->given.items[i];
		if (!given->is_default && changes_content(given)) {
			error_set(err, ERROR_USAGE,
			          "--%s does not go with --raw, which keeps the format and the "
			          "functions of its inputs; give it to a later merge",
			          given->flag->name);
			return NULL;
		}
	}
	return instr_raw_job_new(&call->context);
}

struct job *instr_new_job(const struct call *call, struct error *err)
{
	const struct merge_args *args = call_args(call, &merge_flags);
	if (instr_raw_is_wanted(call))
		return new_raw_job(call, err);
	if (args->format == FORMAT_GCC) {
		error_set(err, ERROR_USAGE,
		          "--gcc writes sample profiles, but these are instrumentation profiles");
		return NULL;
	}
	struct instr_job_options options =
		*(const struct instr_job_options *)call_args(call, &instr_merge_flags);
	options.release = llvm_release(args->llvm);
	options.function = args->function;
	options.no_function = args->no_function;
	options.remapping_file = args->remapping_file;
	options.prefix_rules =
		((const struct source_args *)call_args(call, &source_flags))->rules.prefix_maps;
	options.text = args->format == FORMAT_TEXT;
	options.binary = args->format == FORMAT_BINARY || args->format == FORMAT_EXTBINARY;
	options.drops_wild_records = args->failure_mode != FAIL_ON_ANY;
	if (!correlate_options_of(call, &options.correlation, err))
		return NULL;
	options.supplement =
		*(const struct supplement_options *)call_args(call, &sample_supplement_flags);
	options.memprof = memprof_options_of(call);
	return instr_job_new(&options, &call->context, err);
}

struct report_args {
	struct instr_show_options options;
	word_list cutoffs;
};

#define OPTION(name) offsetof(struct report_args, options.name)

const char *instr_unless_listing(const struct call *call)
{
	const struct show_args *args = call_args(call, &show_flags);
	bool lists = args->all_functions || args->function || args->format != SHOW_TEXT;
	return call->kind != KIND_INSTR || lists ? correlate_beside_debug_info(call)
	                                         : "without --function or --all-functions";
}

static const struct flag show_rows[] = {
	{"ic-targets", NULL, FLAG_BOOL, OPTION(value_kinds[VALUE_CALL_TARGET]), NULL,
         "with each function, list its indirect calls", .formats = IN_JSON,
         .idle = instr_unless_listing, .brief = true},
	{"memop-sizes", NULL, FLAG_BOOL, OPTION(value_kinds[VALUE_MEMOP_SIZE]), NULL,
         "likewise, the sizes that it copies and sets", .formats = IN_JSON,
         .idle = instr_unless_listing},
	{"show-vtables", NULL, FLAG_BOOL, OPTION(value_kinds[VALUE_VTABLE]), NULL,
         "likewise, the vtables that it loads", .formats = IN_JSON, .idle = instr_unless_listing},
	{"showcs", NULL, FLAG_BOOL, OPTION(context_sensitive), NULL,
         "look at the context-sensitive records", .formats = IN_ALL},
	{"value-cutoff", NULL, FLAG_NUMBER, OPTION(value_cutoff), "N",
         "hide functions whose counters are all below N"},
	{"list-below-cutoff", NULL, FLAG_BOOL, OPTION(list_below_cutoff), NULL,
         "list those functions, and hide the rest"},
	{"detailed-summary-cutoffs", NULL, FLAG_LIST, offsetof(struct report_args, cutoffs), "A,B",
         "the summary's cutoffs, in millionths", .needs = {"detailed-summary", "hot-func-list"}},
	{"covered", NULL, FLAG_BOOL, OPTION(covered), NULL,
         "print only the names of the functions that ran"},
	{"text", NULL, FLAG_BOOL, OPTION(as_text), NULL,
         "print the listed functions in text format", .idle = instr_unless_listing},
	{"binary-ids", NULL, FLAG_BOOL, OPTION(binary_ids), NULL, "list the build ids"},
	{"profile-version", NULL, FLAG_BOOL, OPTION(profile_version), NULL,
         "print the format version"},
	{"temporal-profile-traces", NULL, FLAG_BOOL, OPTION(traces), NULL,
         "list the temporal traces"},
	{0},
};

const struct flag_group instr_show_flags = {
	.title = "Instrumentation profiles",
	.flags = show_rows,
	.idle = show_beside_format,
	.size = sizeof(struct report_args),
	.only_for = FOR_INSTR,
};

typedef VECTOR(uint32_t) cutoff_list;

static int ascending(const void *a, const void *b)
{
	return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool parse_cutoffs(const word_list *words, cutoff_list *cutoffs, struct error *err)
{
	for (size_t i = 0; i < words->count; i++) {
		struct span rest = span_of(words->items[i]), piece;
		for (bool more = true; more;) {
			more = span_split(&rest, ',', &piece);
			uint64_t cutoff;
			if (!span_to_integer(piece, &cutoff) || cutoff > SUMMARY_SCALE)
				return error_set(err, ERROR_USAGE,
				                 "--detailed-summary-cutoffs takes millionths from "
				                 "0 to %d, not '%.*s'",
				                 SUMMARY_SCALE, SPAN_ARG(piece));
			*vector_push(cutoffs) = (uint32_t)cutoff;
		}
	}
	STABLE_SORT(cutoffs->items, cutoffs->count, ascending);
	return true;
}

bool instr_shows_context_sensitive(const struct call *call)
{
	const struct report_args *args = call_args(call, &instr_show_flags);
	return args->options.context_sensitive;
}

static bool show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	const struct show_args *shared = call_args(call, &show_flags);
	const struct report_args *args = call_args(call, &instr_show_flags);
	if (shared->format != SHOW_TEXT)
		return error_set(err, ERROR_USAGE,
		                 "instrumentation profiles have no YAML report; try --json");
	CLEANUP(vector_free) cutoff_list cutoffs = {0};
	if (!parse_cutoffs(&args->cutoffs, &cutoffs, err))
		return false;
	struct instr_show_options options = args->options;
	options.function = shared->function;
	options.all_functions = shared->all_functions;
	options.demangle = shared->demangle;
	options.counts = shared->counts;
	options.hot_functions = shared->hot_function_list;
	options.detailed_summary = shared->detailed_summary;
	options.top_n = shared->top_n;
	options.cutoffs = cutoffs.count ? cutoffs.items : summary_default_cutoffs;
	options.num_cutoffs = cutoffs.count ? cutoffs.count : SUMMARY_CUTOFFS;
	return instr_show_sources(sources->files.items, sources->files.count, &options,
	                          &call->context, out, err);
}

static const struct flag overlap_rows[] = {
	{"cs", NULL, FLAG_BOOL, offsetof(struct instr_overlap_options, context_sensitive), NULL,
         "compare the context-sensitive records", .brief = true},
	{0},
};

const struct flag_group instr_overlap_flags = {
	.title = "Instrumentation profiles",
	.flags = overlap_rows,
	.size = sizeof(struct instr_overlap_options),
	.only_for = FOR_INSTR,
};

static bool overlap(const struct call *call, struct sources *sources, struct output *out,
                    struct error *err)
{
	const struct overlap_args *shared = call_args(call, &overlap_flags);
	struct instr_overlap_options options =
		*(const struct instr_overlap_options *)call_args(call, &instr_overlap_flags);
	options.function = shared->function;
	options.value_cutoff = shared->value_cutoff;
	return instr_overlap_sources(&sources->files.items[0], &sources->files.items[1], &options,
	                             &call->context, out, err);
}

const struct kind instr_kind = {.new_job = instr_new_job, .show = show, .overlap = overlap};
