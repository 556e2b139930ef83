// instr_overlap.c: the overlap command for instrumentation profiles.
#include "kinds/kind.h"
#include "pipeline/instr/instr.h"

static const struct flag flags[] = {
	{"cs", NULL, FLAG_BOOL, offsetof(struct instr_overlap_options, context_sensitive), NULL,
         "compare the context-sensitive records", .brief = true},
	{0},
};

const struct flag_group instr_overlap_flags = {
	.title = "Instrumentation profiles",
	.flags = flags,
	.size = sizeof(struct instr_overlap_options),
	.only_for = FOR_INSTR,
};

bool instr_overlap(const struct call *call, struct sources *sources, struct output *out,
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
