// merge --supplement-instr-with-sample.
#include "kinds/kind.h"
#include "merge/sample/sample.h"

#define FIELD(name) offsetof(struct supplement_options, name)

static const struct flag flags[] = {
	{"supplement-instr-with-sample", NULL, FLAG_PATH, FIELD(path), "FILE",
         "raise the cold functions that FILE's samples saw"},
	{"zero-counter-threshold", NULL, FLAG_REAL, FIELD(zero_share), "SHARE",
         "with more zeros, only mark them (default: 0.7)",
         .needs = {"supplement-instr-with-sample"}},
	{"suppl-min-size-threshold", NULL, FLAG_NUMBER, FIELD(least_counters), "N",
         "leave those of under N counters (default: 10)",
         .needs = {"supplement-instr-with-sample"}},
	{"instr-prof-cold-threshold", NULL, FLAG_NUMBER, FIELD(cold_count), "N",
         "take those with no counter above N for cold", .needs = {"supplement-instr-with-sample"}},
	{0},
};

const struct flag_group sample_supplement_flags = {
	.title = "Samples as a supplement to instrumentation",
	.flags = flags,
	.size = sizeof(struct supplement_options),
	.defaults = &(const struct supplement_options){.zero_share = 0.7, .least_counters = 10},
	.only_for = FOR_INSTR,
};

bool sample_supplement_check(const struct call *call, const struct kind *kind,
                             const struct sources *sources, struct error *err)
{
	const struct supplement_options *options = call_args(call, &sample_supplement_flags);
	if (!options->path || (kind == &instr_kind && !instr_raw_is_wanted(call) &&
	                       sources->files.count == 1 && sources->files.items->weight == 1))
		return true;
	return error_set(err, ERROR_USAGE,
	                 "--supplement-instr-with-sample takes one instrumentation profile of "
	                 "weight 1, and no --raw");
}
