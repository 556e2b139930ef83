#include "pipeline/sample/sample.h"

#include "io/text.h"
#include "merge/sample/sample.h"
#include "reader/renames.h"
#include <stdlib.h>

#define BATCH_BYTES (4 * MIB)

struct sample_job {
	struct job job;
	struct sample_job_options options;
	struct sample_names *names;
	struct renames renames;
	struct name_filter filter;
	struct sample_sum sum;
};

struct parsed {
	struct sample_file file;
	struct sample_folder masking, renaming;
};

static bool read_item(void *state, struct merge_item *item)
{
	struct sample_job *job = state;
	struct parsed *parsed = item->parsed = ARENA_ZEROED(&item->arena, struct parsed, 1);
	parsed->file.profile.names = job->names;
	if (!sample_parse(&item->input, &job->options.read, job->job.context->pool, &parsed->file,
	                  &parsed->masking, &item->err))
		return false;
	input_evict(&item->input, item->input.bytes.data, item->input.bytes.size);
	item->facts = parsed->file.facts;
	parsed->renaming = sample_rename(&parsed->file.profile, &job->renames);
	if (job->options.drop_symbols)
		vector_free(&parsed->file.profile.symbols);
	return true;
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct sample_job *job = state;
	const struct context *context = job->job.context;
	for (size_t i = 0; i < count; i++) {
		struct parsed *parsed = items[i]->parsed;
		const struct merge_source *source = items[i]->source;
		if (parsed->file.lost_gcc_details)
			context_warn(context, WARNING_GENERAL, source->path,
			             "its source file names and timestamps are dropped, so static "
			             "functions of one name become one");
		sample_warn_of(parsed->masking, context, source->path);
		sample_warn_of(parsed->renaming, context, source->path);
		sample_sum_add(&job->sum, &parsed->file.profile, source->weight, context,
		               source->path, &items[i]->err);
	}
}

static void release_item(void *state, struct merge_item *item)
{
	(void)state;
	if (item->parsed)
		sample_profile_free(&((struct parsed *)item->parsed)->file.profile);
}

static bool finish(struct job *base, struct error *err)
{
	(void)err;
	struct sample_job *job = (struct sample_job *)base;
	const struct sample_job_options *options = &job->options;
	struct sample_profile *profile = &job->sum.profile;
	sample_profile_sort(profile);
	if (options->cold.trim || options->cold.merge) {
		sample_summarize(profile, options->read.summary_per_context, base->context->pool);
		uint64_t threshold =
			sample_threshold_of(&profile->summary, options->cold_threshold);
		sample_warn_of(sample_reduce_cold(profile, threshold, options->cold), base->context,
		               NULL);
		sample_profile_sort(profile);
	}
	if (options->layout) {
		sample_warn_of(options->layout == LAYOUT_FLAT
		                       ? sample_flatten(profile)
		                       : sample_nest(profile, options->keep_bases),
		               base->context, NULL);
		sample_profile_sort(profile);
	}
	sample_filter(profile, &job->filter);
	return true;
}

static bool write_result(struct job *base, struct output *out, struct error *err)
{
	struct sample_job *job = (struct sample_job *)base;
	return sample_write(&job->sum.profile, &job->options.write, base->context, out, err);
}

static void free_job(struct job *base)
{
	struct sample_job *job = (struct sample_job *)base;
	sample_sum_free(&job->sum);
	name_filter_free(&job->filter);
	renames_free(&job->renames);
	sample_names_release(&job->names);
	free(job);
}

static const struct job_type type = {
	.steps = {read_item, add_items, release_item, .batch_bytes = BATCH_BYTES,
                  .input_per_thread = true},
	.finish = finish,
	.write = write_result,
	.free = free_job,
};

static bool read_symbols(const char *path, struct sample_profile *profile, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, path, err))
		return false;
	struct lines lines = lines_over(in.bytes, err);
	for (struct span line; lines_next(&lines, &line);)
		if ((line = span_trim(line)).size)
			*vector_push(&profile->symbols) = sample_names_intern(profile->names, line);
	return !err->code || error_in_file(err, path);
}

struct job *sample_job_new(const struct sample_job_options *options, const struct context *context,
                           struct error *err)
{
	struct sample_job *job = memory_zeroed(1, sizeof *job);
	job->job = (struct job){&type, context};
	job->options = *options;
	job->sum.profile.names = job->names = sample_names_new();
	if (sample_write_check(&options->write, context, err) &&
	    name_filter_init(&job->filter, options->function, options->no_function, err) &&
	    (!options->remapping_file ||
	     renames_read(options->remapping_file, &job->renames, err)) &&
	    (!options->symbol_file || read_symbols(options->symbol_file, &job->sum.profile, err)))
		return &job->job;
	free_job(&job->job);
	return NULL;
}

struct sample_profile *sample_job_profile(struct job *job)
{
	return &((struct sample_job *)job)->sum.profile;
}
