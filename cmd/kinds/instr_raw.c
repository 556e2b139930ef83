// instr_raw.c: merge --raw.
#include "format/encoding.h"
#include "kinds/kind.h"
#include "pipeline/instr/instr.h"

static const struct flag flags[] = {
	{"raw", NULL, FLAG_BOOL, 0, NULL, "sum raw profiles into one that a %m pool accepts"},
	{0},
};

const struct flag_group instr_raw_flags = {
	.title = "Raw output",
	.flags = flags,
	.size = sizeof(bool),
	.only_for = FOR_INSTR,
};

// A raw output keeps the records, names and version of its inputs.
static bool changes_content(const struct given_flag *given)
{
	static const char *const names[] = {"text", "binary",   "extbinary",   "gcc",
	                                    "llvm", "function", "no-function", "remapping-file"};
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

struct job *instr_raw_job(const struct call *call, struct error *err)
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
