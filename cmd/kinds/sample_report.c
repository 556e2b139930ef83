// The show and overlap commands for sample profiles.
#include "kinds/kind.h"
#include "report/sample/sample.h"

static const struct flag show_rows[] = {
	{"show-sec-info-only", NULL, FLAG_BOOL, 0, NULL,
         "list only the sections of an extensible file"},
	{0},
};

const struct flag_group sample_show_flags = {
	.title = "Sample profiles",
	.flags = show_rows,
	.size = sizeof(bool),
	.only_for = FOR_SAMPLE,
	.idle = show_beside_format,
};

static bool show_sections(const struct call *call, struct sources *sources, struct output *out,
                          struct error *err)
{
	if (sources->files.count != 1)
		return error_set(err, ERROR_USAGE, "--show-sec-info-only takes one file");
	CLEANUP(vector_free) sample_section_list sections = {0};
	if (!sample_load_sections(sources->files.items, &sections, err))
		return false;
	if (sections.count)
		sample_show_sections(&sections, out);
	else
		context_warn(&call->context, WARNING_GENERAL, sources->files.items->path,
		             "only the extensible binary format has sections to list");
	return true;
}

bool sample_run_show(const struct call *call, struct sources *sources, struct output *out,
                     struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	const char *function =
		args->function && *args->function && !args->all_functions ? args->function : NULL;
	if (args->format == SHOW_YAML)
		return error_set(err, ERROR_USAGE,
		                 "sample profiles are not shown as YAML; try --json");
	if (*(const bool *)call_args(call, &sample_show_flags))
		return show_sections(call, sources, out, err);
	if (function && args->format == SHOW_JSON)
		return error_set(err, ERROR_USAGE,
		                 "the JSON of a sample profile lists every function, so it takes "
		                 "no --function");
	struct sample_read_options reading = sample_read_options_of(call);
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	CLEANUP(sample_profile_free) struct sample_profile profile = {names};
	if (!sample_load(&profile, sources->files.items, sources->files.count, &reading,
	                 &call->context, err))
		return false;
	const struct sample_show_options options = {
		.function = function,
		.as_json = args->format == SHOW_JSON,
		.demangles = args->demangle,
		.symbols = args->symbol_list,
		.summary = args->detailed_summary,
		.hot_functions = args->hot_function_list,
		.top_n = args->top_n,
	};
	sample_show(&profile, &options, call->context.pool, out);
	return true;
}

static const struct flag overlap_rows[] = {
	{"similarity-cutoff", NULL, FLAG_NUMBER, 0, "N",
         "also report each function less alike than N millionths"},
	{0},
};

const struct flag_group sample_overlap_flags = {.title = "Sample profiles",
                                                .flags = overlap_rows,
                                                .size = sizeof(uint64_t),
                                                .only_for = FOR_SAMPLE};

bool sample_run_overlap(const struct call *call, struct sources *sources, struct output *out,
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
	    !sample_load_pair(&base, &test, files, &reading, &call->context, err))
		return false;
	sample_overlap(&base, &test, &options, out);
	return true;
}
