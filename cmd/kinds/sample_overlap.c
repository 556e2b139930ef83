// sample_overlap.c: the overlap command for sample profiles.
#include "kinds/kind.h"
#include "report/sample/sample.h"

static const struct flag flags[] = {
	{"similarity-cutoff", NULL, FLAG_NUMBER, 0, "N",
         "also report each function less alike than N millionths"},
	{0},
};

const struct flag_group sample_overlap_flags = {.title = "Sample profiles",
                                                .flags = flags,
                                                .size = sizeof(uint64_t),
                                                .only_for = FOR_SAMPLE};

bool sample_show_overlap(const struct call *call, struct sources *sources, struct output *out,
                         struct error *err)
{
	const struct overlap_args *args = call_args(call, &overlap_flags);
	struct merge_source *files = sources->files.items;
	struct sample_read_options reading = sample_read_options_of(call);
	struct sample_overlap_options options = {
		.base_path = files[0].path,
		.test_path = files[1].path,
		.function = args->function,
		.similarity_cutoff = *(const uint64_t *)call_args(call, &sample_overlap_flags),
		.value_cutoff = args->value_cutoff,
	};
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	CLEANUP(sample_profile_free) struct sample_profile base = {names};
	CLEANUP(sample_profile_free) struct sample_profile test = {names};
	if (!sample_hot_threshold_of(call, &options.hot, err) ||
	    !sample_load(&call->context, &files[0], &reading, &base, err) ||
	    !sample_load(&call->context, &files[1], &reading, &test, err))
		return false;
	if (!sample_align(&base, &test, err))
		return error_in_file(err, files[1].path);
	sample_overlap(&base, &test, &options, out);
	return true;
}
