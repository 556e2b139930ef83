#include "kinds/kind.h"

#define FIELD(name) offsetof(struct kind_args, name)

static const struct flag flags[] = {
	{"instr", NULL, FLAG_WORD, FIELD(kind), NULL, "insist on instrumentation profiles",
         .constant = KIND_INSTR},
	{"sample", NULL, FLAG_WORD, FIELD(kind), NULL, "insist on sample profiles",
         .constant = KIND_SAMPLE},
	{"memory", NULL, FLAG_WORD, FIELD(kind), NULL, "insist on MemProf profiles",
         .constant = KIND_MEMPROF},
	{"gcda", NULL, FLAG_WORD, FIELD(kind), NULL, "insist on .gcda files",
         .constant = KIND_GCDA},
	{0},
};

const struct flag_group kind_flags = {.title = "Kind of profile (detected by default)",
                                      .flags = flags,
                                      .size = sizeof(struct kind_args)};

static const struct kind *const kinds[] = {
	[KIND_INSTR] = &instr_kind,       [KIND_SAMPLE] = &sample_kind,
	[KIND_MEMPROF] = &memprof_kind,   [KIND_GCDA] = &gcda_kind,
	[KIND_COVERAGE] = &coverage_kind,
};

const struct kind *kind_of(enum profile_kind kind)
{
	return kinds[kind];
}

static bool check_roots_have_files(const struct sources *sources, struct error *err)
{
	size_t root = 0;
	for (size_t i = 0; i < sources->files.count; i++)
		root += sources->files.items[i].root == root;
	if (root == sources->roots.count)
		return true;
	return error_about(err, sources->roots.items[root].path, ERROR_USAGE,
	                   "this folder holds no profiles of the kind that is needed");
}

const struct kind *kind_gather(struct call *call, struct sources *sources, size_t operands,
                               struct error *err)
{
	if (operands ? call->operands.count != operands : !call->operands.count) {
		error_set(err, ERROR_USAGE, "%s takes %s, but got %zu files", call->command->name,
		          call->command->operands, call->operands.count);
		return NULL;
	}
	const struct kind_args *args = call_args(call, &kind_flags);
	if (!sources_add_all(sources, &call->operands, err))
		return NULL;
	enum profile_kind kind =
		sources_settle_kind(sources, (enum profile_kind)args->kind, &call->context, err);
	if (!kind)
		return NULL;
	call->kind = kind;
	call_warn_of_idle_flags(call, 1U << kind);
	binary_warn_if_idle(call, sources);
	return check_roots_have_files(sources, err) ? kinds[kind] : NULL;
}
