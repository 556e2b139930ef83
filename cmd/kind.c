#include "kind.h"

#include "gcda.h"
#include "instr.h"
#include "memprof.h"
#include "sample.h"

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
	[KIND_INSTR] = &instr_kind,
	[KIND_SAMPLE] = &sample_kind,
	[KIND_MEMPROF] = &memprof_kind,
	[KIND_GCDA] = &gcda_kind,
};

const struct kind *kind_settle(const struct call *call, struct sources *sources)
{
	const struct kind_args *args = call_args(call, &kind_flags);
	enum profile_kind kind = sources_settle_kind(sources, (enum profile_kind)args->kind);
	// One indexed file may hold both of these, so either's flags may count.
	const unsigned mixing = KIND_INSTR | KIND_MEMPROF;
	call_warn_of_idle_flags(call, kind & mixing ? mixing : kind);
	return kinds[kind];
}

bool kind_report(struct call *call, size_t operands, const char *path, struct error *err)
{
	if (call->operands.count != operands)
		return error_set(err, ERROR_USAGE, "%s takes %s, but got %zu files",
		                 call->command->name, call->command->operands,
		                 call->operands.count);
	CLEANUP(sources_free) struct sources sources = sources_new(call);
	if (!sources_add_operands(&sources, call, err))
		return false;
	const struct kind *kind = kind_settle(call, &sources);
	for (size_t i = 0; kind != &gcda_kind && i < operands; i++) {
		if (sources.roots.items[i].is_folder) {
			error_set(err, ERROR_USAGE, "this is a folder; merge its profiles first");
			return error_in_file(err, sources.roots.items[i].path);
		}
	}
	bool (*report)(const struct call *, struct sources *, struct output *, struct error *) =
		operands == 1 ? kind->show : kind->overlap;
	if (!report)
		return error_set(err, ERROR_UNSUPPORTED, "%s does not take this kind of profile",
		                 call->command->name);
	CLEANUP(output_discard) struct output out = {0};
	return output_open(&out, path, err) && report(call, &sources, &out, err) &&
	       output_commit(&out, err);
}
