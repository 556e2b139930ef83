#include "kinds/kind.h"

#include "report/memprof/memprof.h"

#define FIELD(name) offsetof(struct memprof_options, name)

static const struct flag output_flags[] = {
	{"memprof-version", NULL, FLAG_NUMBER, FIELD(version), "N",
         "write this version of the section (0 to 4)"},
	{"memprof-full-schema", NULL, FLAG_BOOL, FIELD(full_schema), NULL,
         "keep all statistics, not just the four that clang uses"},
	{"memprof-random-hotness", NULL, FLAG_BOOL, FIELD(random_hotness), NULL,
         "make sites cold at random, to test a compiler"},
	{"memprof-random-hotness-seed", NULL, FLAG_NUMBER, FIELD(random_seed), "N",
         "the seed for that (default: the time)", .needs = {"memprof-random-hotness"}},
	{0},
};

const struct flag_group memprof_merge_flags = {
	.title = "MemProf output",
	.flags = output_flags,
	.size = sizeof(struct memprof_options),
	.only_for = FOR_MEMPROF,
};

struct memprof_options memprof_options_of(const struct call *call)
{
	const struct kind_args *asked = call_args(call, &kind_flags);
	struct memprof_options options =
		*(const struct memprof_options *)call_args(call, &memprof_merge_flags);
	options.binary = *binary_of(call);
	options.has_version = call_has(call, "memprof-version");
	options.is_required = asked->kind == KIND_MEMPROF;
	return options;
}

static bool show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	if (args->top_n && args->format == SHOW_YAML)
		return error_set(err, ERROR_USAGE, "--top-n has no YAML form");
	CLEANUP(memprof_file_free) struct memprof_file file = {0};
	if (!memprof_load_sum(&file, sources->files.items, sources->files.count, binary_of(call),
	                      args->top_n != 0, &call->context, err))
		return false;
	const struct memprof_top_options top = {args->top_n, args->function, args->demangle};
	if (top.count)
		memprof_show_top(&file.profile, &top, out);
	else
		memprof_show(&file, out);
	return true;
}

const struct kind memprof_kind = {.new_job = instr_new_job, .show = show};
