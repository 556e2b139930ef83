#include "pipeline/sample/sample.h"

#include "format/encoding.h"

static bool load_file(struct sample_profile *profile, struct merge_source *source,
                      const struct sample_read_options *options, const struct context *context,
                      struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	CLEANUP(perf_binary_release) struct perf_binary *binary = perf_binary_new(&options->binary);
	struct sample_input parsed = {.file.profile = *profile};
	bool ok = merge_source_open(source, &in, err) &&
	          sample_parse(&in, options, binary, context->pool, &parsed, err);
	*profile = parsed.file.profile;
	if (!ok)
		return error_in_file(err, source->path);
	perf_account_tell(&parsed.recording, context, source->path);
	sample_drop_source_files(profile);
	sample_profile_sort(profile);
	return true;
}

bool sample_load(struct sample_profile *profile, struct merge_source *sources, size_t count,
                 const struct sample_read_options *options, const struct context *context,
                 struct error *err)
{
	bool ok = count == 1 ? load_file(profile, sources, options, context, err)
	                     : sample_job_sum(profile, sources, count, options, context, err);
	if (ok && !profile->summary.rows)
		sample_summarize(profile, options->summary_per_context, context->pool);
	return ok;
}

bool sample_load_pair(struct sample_profile *base, struct sample_profile *test,
                      struct merge_source sources[2], const struct sample_read_options *options,
                      const struct context *context, struct error *err)
{
	if (!sample_load(base, &sources[0], 1, options, context, err) ||
	    !sample_load(test, &sources[1], 1, options, context, err))
		return false;
	if (base->traits.hashed != test->traits.hashed) {
		struct sample_profile *named = base->traits.hashed ? test : base;
		sample_hash_names(named);
		sample_profile_sort(named);
	}
	return sample_traits_agree(base->traits, test->traits, err) ||
	       error_in_file(err, sources[1].path);
}

bool sample_load_sections(struct merge_source *source, sample_section_list *sections,
                          struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	return (merge_source_open(source, &in, err) &&
	        sample_read_section_table(in.bytes, sections, err)) ||
	       error_in_file(err, source->path);
}

bool sample_supplement_from_file(struct instr_profile *profile,
                                 const struct supplement_options *options,
                                 const struct context *context, struct error *err)
{
	CLEANUP(sample_names_release) struct sample_names *names = sample_names_new();
	CLEANUP(sample_profile_free) struct sample_profile samples = {names};
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, options->path, err))
		return false;
	if (detect_encoding(in.bytes) == ENCODING_PERF)
		return error_about(err, options->path, ERROR_USAGE,
		                   "a recording of perf is no supplement; merge it into a sample "
		                   "profile first");
	if (!sample_load(&samples, &(struct merge_source){options->path, 1, .opened = &in}, 1,
	                 &(struct sample_read_options){0}, context, err))
		return false;
	sample_supplement(profile, &samples, options, context);
	return true;
}
