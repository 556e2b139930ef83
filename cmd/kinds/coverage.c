#include "kinds/kind.h"

#include "pipeline/coverage/tracefile.h"
#include <inttypes.h>

#define FIELD(name) offsetof(struct source_args, name)

static const char *const dialects[] = {"auto", "1", "2", NULL};

static const struct flag flags[] = {
	{"prefix-map", NULL, FLAG_LIST, FIELD(rules.prefix_maps), "OLD=NEW",
         "rewrite the paths of sources", .only_for = FOR_INSTR | FOR_COVERAGE},
	{"include-source", NULL, FLAG_LIST, FIELD(rules.includes), "GLOB",
         "keep only the sources that match"},
	{"exclude-source", NULL, FLAG_LIST, FIELD(rules.excludes), "GLOB",
         "drop the sources that match"},
	{"no-exception-branches", NULL, FLAG_BOOL, FIELD(rules.drops_exception_branches), NULL,
         "drop the branches that only exceptions take"},
	{"lcov", NULL, FLAG_CHOICE, FIELD(dialect), "1|2", "write tracefiles for that lcov",
         .choices = dialects},
	{0},
};

const struct flag_group source_flags = {
	.title = "Sources and tracefiles",
	.flags = flags,
	.size = sizeof(struct source_args),
	.only_for = FOR_COVERAGE,
};

static struct job *new_job(const struct call *call, struct error *err)
{
	const struct source_args *args = call_args(call, &source_flags);
	const struct tracefile_job_options options = {args->rules, (uint64_t)args->dialect};
	return tracefile_job_new(&options, &call->context, err);
}

static void put_ratio(struct buffer *out, const char *title, struct coverage_ratio ratio)
{
	buffer_printf(out, "%s: %" PRIu64 " of %" PRIu64, title, ratio.covered, ratio.total);
	if (ratio.total)
		buffer_printf(out, " (%.2f%%)", coverage_percent(ratio));
	buffer_put_char(out, '\n');
}

static bool show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	if (((const struct show_args *)call_args(call, &show_flags))->format != SHOW_TEXT)
		return tracefiles_refuse_view(err);
	CLEANUP(coverage_sum_free)
	struct coverage_sum sum = {.rules = &(struct source_rules){.root = NULL}};
	struct merge_tally tally = {.purpose = TALLY_FOR_REPORT};
	if (!tracefiles_add(&sum, sources->files.items, sources->files.count, &tally,
	                    &call->context, err))
		return false;
	coverage_sum_finish(&sum);
	struct coverage_totals totals = coverage_totals(&sum.coverage, false);
	buffer_printf(&out->pending, "Source files: %zu\n", sum.coverage.sources.count);
	put_ratio(&out->pending, "Lines", totals.of[MEASURE_LINES]);
	put_ratio(&out->pending, "Functions", totals.of[MEASURE_INSTANTIATIONS]);
	put_ratio(&out->pending, "Branches", totals.of[MEASURE_BRANCHES]);
	if (totals.of[MEASURE_MCDC].total)
		put_ratio(&out->pending, "MC/DC outcomes", totals.of[MEASURE_MCDC]);
	return true;
}

const struct kind coverage_kind = {.new_job = new_job, .show = show};
