// sample_show.c: the show command for sample profiles.
#include "kinds/kind.h"
#include "report/sample/sample.h"

static const struct flag flags[] = {
	{"show-sec-info-only", NULL, FLAG_BOOL, 0, NULL,
         "list only the sections of an extensible file"},
	{0},
};

const struct flag_group sample_show_flags = {
	.title = "Sample profiles", .flags = flags, .size = sizeof(bool), .only_for = FOR_SAMPLE};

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

// A readable name is hard to give in full, so any part of it selects. False if none does.
static bool show_by_readable_name(const struct sample_profile *profile, const char *part,
                                  struct pool *pool, struct output *out)
{
	CLEANUP(vector_free) sample_root_list roots = {0};
	for (size_t i = 0; i < profile->roots.count; i++)
		if (span_contains(profile->roots.items[i].function.name->text, span_of(part)))
			*vector_push(&roots) = profile->roots.items[i];
	struct sample_profile selection = *profile;
	selection.roots = roots;
	sample_show_functions(&selection, NULL, pool, out);
	return roots.count > 0;
}

static void show_profile(const struct call *call, const struct sample_profile *profile,
                         const char *function, struct output *out)
{
	const struct show_args *args = call_args(call, &show_flags);
	struct sample_root only =
		function ? sample_find_root(profile, span_of(function)) : (struct sample_root){0};
	if (args->demangle)
		sample_names_demangle(profile->names);
	if (args->format == SHOW_JSON)
		sample_show_json(profile, call->context.pool, out);
	else if (!function || !args->demangle ||
	         !show_by_readable_name(profile, function, call->context.pool, out))
		sample_show_functions(profile, function ? &only : NULL, call->context.pool, out);
	if (args->symbol_list)
		sample_show_symbols(profile, out);
	if (args->detailed_summary)
		sample_show_summary(&profile->summary, out);
	if (args->hot_function_list || args->top_n)
		sample_show_hot(profile, args->top_n, out);
}

static bool show_file(const struct call *call, struct merge_source *file, const char *function,
                      struct output *out, struct error *err)
{
	struct sample_read_options options = sample_read_options_of(call);
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	CLEANUP(sample_profile_free) struct sample_profile profile = {names};
	if (!sample_load(&call->context, file, &options, &profile, err))
		return false;
	show_profile(call, &profile, function, out);
	return true;
}

static bool show_sum(const struct call *call, struct sources *sources, const char *function,
                     struct output *out, struct error *err)
{
	struct sample_job_options options = {sample_read_options_of(call)};
	CLEANUP(job_release) struct job *job = sample_job_new(&options, &call->context, err);
	if (!job || !job_sum(job, sources->files.items, sources->files.count, err))
		return false;
	sample_summarize(sample_job_profile(job), options.read.summary_per_context,
	                 call->context.pool);
	show_profile(call, sample_job_profile(job), function, out);
	return true;
}

bool sample_show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err)
{
	const struct show_args *args = call_args(call, &show_flags);
	const char *function = args->function && *args->function ? args->function : NULL;
	if (args->format == SHOW_YAML)
		return error_set(err, ERROR_USAGE,
		                 "sample profiles are not shown as YAML; try --json");
	if (*(const bool *)call_args(call, &sample_show_flags))
		return show_sections(call, sources, out, err);
	if (function && args->all_functions) {
		context_warn(&call->context, WARNING_GENERAL, NULL,
		             "--function is ignored beside --all-functions");
		function = NULL;
	}
	if (function && args->format == SHOW_JSON)
		return error_set(err, ERROR_USAGE,
		                 "the JSON of a sample profile lists every function, so it takes "
		                 "no --function");
	return sources->files.count == 1 ? show_file(call, sources->files.items, function, out, err)
	                                 : show_sum(call, sources, function, out, err);
}
