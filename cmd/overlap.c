#include "kinds/kind.h"

#define FIELD(name) offsetof(struct overlap_args, name)

static const struct flag flags[] = {
	{"function", NULL, FLAG_TEXT, FIELD(function), "TEXT",
         "also report each function whose name holds TEXT", .only_for = FOR_INSTR | FOR_SAMPLE,
         .brief = true},
	{"value-cutoff", NULL, FLAG_NUMBER, FIELD(value_cutoff), "N",
         "also report each function that counts up to N", .only_for = FOR_INSTR | FOR_SAMPLE,
         .brief = true},
	{"output", "o", FLAG_PATH, FIELD(output), "FILE", "write the report here", .brief = true},
	{"num-threads", "j", FLAG_NUMBER, FIELD(threads), "N",
         "use N threads (default: one for each CPU)"},
	{0},
};

const struct flag_group overlap_flags = {
	.title = "Report",
	.flags = flags,
	.size = sizeof(struct overlap_args),
	.defaults = &(const struct overlap_args){.output = "-", .value_cutoff = UINT64_MAX},
};

static bool overlap(struct call *call, struct error *err)
{
	const struct overlap_args *args = call_args(call, &overlap_flags);
	call_start_threads(call, args->threads);
	CLEANUP(sources_free) struct sources sources = {.arena = &call->arena};
	const struct kind *kind = kind_gather(call, &sources, 2, err);
	if (!kind)
		return false;
	for (size_t i = 0; kind != &gcda_kind && i < sources.roots.count; i++)
		if (sources.roots.items[i].is_folder)
			return error_about(err, sources.roots.items[i].path, ERROR_USAGE,
			                   "this is a folder; merge its profiles first");
	if (!kind->overlap)
		return error_set(err, ERROR_UNSUPPORTED,
		                 "overlap does not take this kind of profile; try %s",
		                 call->kind == KIND_COVERAGE ? "cov report --baseline" : "diff");
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, args->output, err))
		return false;
	output_guard_terminal(&out);
	return kind->overlap(call, &sources, &out, err) && output_commit(&out, err);
}

static int run(struct call *call, struct error *err)
{
	return !overlap(call, err);
}

static const struct flag_group *const groups[] = {
	&overlap_flags,
	&instr_overlap_flags,
	&sample_overlap_flags,
	&sample_read_flags,
	&binary_flags,
	&kind_flags,
	NULL,
};

const struct command overlap_command = {
	.name = "overlap",
	.summary = "measure how alike two profiles are",
	.operands = "BASE TEST",
	.examples = "  proftool overlap old.profdata new.profdata\n"
		    "  proftool overlap --function=parse old.profdata new.profdata\n",
	.groups = groups,
	.run = run,
};
