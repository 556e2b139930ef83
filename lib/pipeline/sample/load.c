#include "pipeline/sample/sample.h"

#include "merge/sample/sample.h"
#include "model/sample/summary.h"

bool sample_parse(const struct input *in, const struct sample_read_options *options,
                  struct pool *pool, struct sample_file *file, struct sample_folder *masking,
                  struct error *err)
{
	struct sample_profile *profile = &file->profile;
	if (!sample_read(in, pool, file, err))
		return false;
	if (file->format.encoding != SAMPLE_EXTENSIBLE)
		profile->traits.flow_sensitive = options->flow_sensitive;
	if (profile->traits.flow_sensitive && options->discriminator_bits)
		*masking = sample_mask_discriminators(
			profile, UINT32_MAX >> (32 - options->discriminator_bits));
	return true;
}

bool sample_load(const struct context *context, struct merge_source *source,
                 const struct sample_read_options *options, struct sample_profile *profile,
                 struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	struct sample_file file = {.profile = *profile};
	bool ok = merge_source_open(source, &in, err) &&
	          sample_parse(&in, options, context->pool, &file, &(struct sample_folder){0}, err);
	*profile = file.profile;
	if (!ok)
		return error_in_file(err, source->path);
	sample_drop_source_files(profile);
	sample_profile_sort(profile);
	if (!profile->summary.rows)
		sample_summarize(profile, options->summary_per_context, context->pool);
	return true;
}

bool sample_align(struct sample_profile *base, struct sample_profile *test, struct error *err)
{
	if (base->traits.hashed != test->traits.hashed) {
		struct sample_profile *named = base->traits.hashed ? test : base;
		sample_hash_names(named);
		sample_profile_sort(named);
	}
	return sample_traits_agree(base->traits, test->traits, err);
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
	if (!sample_load(context, &(struct merge_source){options->path, 1},
	                 &(struct sample_read_options){0}, &samples, err))
		return false;
	sample_supplement(profile, &samples, options, context);
	return true;
}
