#include "kinds/kind.h"

#include "format/encoding.h"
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

static struct job *new_job(const struct call *call, struct error *err)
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

const struct kind instr_kind = {.new_job = new_job, .show = instr_show, .overlap = instr_overlap};
