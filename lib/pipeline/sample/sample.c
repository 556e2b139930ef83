#include "pipeline/sample/sample.h"

#include "format/encoding.h"
#include "io/text.h"
#include "merge/sample/sample.h"
#include "reader/remapping.h"

#define BATCH_BYTES (4 * MIB)

struct sample_job {
	struct job job;
	struct sample_job_options options;
	struct sample_names *names;
	struct perf_binary *binary;
	struct renames renames;
	struct name_filter filter;
	struct sample_sum sum;
	uint64_t afdo_version; // The highest among the inputs that GCC reads.
	bool has_total, has_recording_for_gcc;
};

bool sample_parse(const struct input *in, const struct sample_read_options *options,
                  struct perf_binary *binary, struct pool *pool, struct sample_input *parsed,
                  struct error *err)
{
	struct sample_file *file = &parsed->file;
	struct sample_profile *profile = &file->profile;
	bool is_recording = detect_encoding(in->bytes) == ENCODING_PERF;
	if (options->only_checks && !options->binary.path)
		binary = NULL;
	if (is_recording
	            ? !perf_read(in, binary, pool, profile, &file->facts, &parsed->recording, err)
	            : !sample_read(in, pool, file, err))
		return false;
	if (!is_recording && file->format.encoding != SAMPLE_EXTENSIBLE)
		profile->traits.flow_sensitive = options->flow_sensitive;
	if (profile->traits.flow_sensitive && options->discriminator_bits)
		parsed->masking = sample_mask_discriminators(
			profile, UINT32_MAX >> (32 - options->discriminator_bits));
	return true;
}

static bool read_item(void *state, struct merge_item *item)
{
	struct sample_job *job = state;
	if (item->source->is_total && detect_encoding(item->input.bytes) == ENCODING_PERF)
		return error_set(&item->err, ERROR_USAGE,
		                 "nothing can be appended to a recording of perf");
	if (detect_is_blank(item->input.bytes))
		return true; // The tally warns of it.
	struct sample_input *parsed = item->parsed =
		ARENA_ZEROED(&item->arena, struct sample_input, 1);
	parsed->file.profile.names = job->names;
	if (!sample_parse(&item->input, &job->options.read, job->binary, job->job.context->pool,
	                  parsed, &item->err))
		return false;
	if (parsed->recording.samples &&
	    (job->options.layout == LAYOUT_NESTED || job->options.cold.merge))
		return error_set(&item->err, ERROR_USAGE,
		                 "a flag asks for contexts, but context-sensitive profiles cannot "
		                 "be made from a recording; use llvm-profgen");
	input_evict(&item->input, item->input.bytes.data, item->input.bytes.size);
	item->facts = parsed->file.facts;
	parsed->renaming = sample_rename(&parsed->file.profile, &job->renames);
	return true;
}

static bool has_layout_of(uint64_t llvm, const struct sample_format *format)
{
	const struct sample_release *a = sample_release(llvm);
	const struct sample_release *b = sample_release(format->llvm);
	return format->split ||
	       (a->has_metadata == b->has_metadata && a->has_context_table == b->has_context_table);
}

// Under --append, the output takes the form of the total, whatever the options say.
static bool follow_total(struct sample_job *job, struct sample_file *total, struct error *err)
{
	struct sample_write_options *write = &job->options.write;
	const struct sample_format *format = &total->format;
	const struct sample_traits *traits = &total->profile.traits;
	if (format->encoding == SAMPLE_COMPACT)
		return error_set(err, ERROR_USAGE,
		                 "the compact binary format is only read; merge this total into a "
		                 "new file first");
	bool for_gcc = format->encoding == SAMPLE_GCC;
	if ((!job->options.encoding_is_default && write->encoding != format->encoding) ||
	    (for_gcc && write->afdo_version && write->afdo_version != format->version) ||
	    (write->hash_names && !traits->hashed && total->profile.roots.count))
		return error_set(err, ERROR_USAGE,
		                 "--append keeps this total's format, which is %s with %s, but a "
		                 "flag asks for another",
		                 sample_encoding_title(format->encoding),
		                 traits->hashed ? "hashes" : "names");
	write->encoding = format->encoding;
	*(for_gcc ? &write->afdo_version : &write->version) = format->version;
	if (format->encoding == SAMPLE_EXTENSIBLE && !has_layout_of(write->llvm, format))
		write->llvm = format->llvm;
	write->compress |= format->compressed;
	write->split |= format->split;
	write->partial |= (traits->parts & PART_PARTIAL_MARK) != 0;
	write->vtables |= (traits->parts & PART_VTABLE_COUNTS) != 0;
	write->unique_mark |= (traits->parts & PART_UNIQUE_SUFFIX_MARK) != 0;
	for (size_t i = 0; i < total->profile.roots.count; i++)
		total->profile.roots.items[i].is_in_total = true;
	return job->has_total = true;
}

// Applies the options that drop a part of each input, and gives the parts that the input has.
static uint32_t account_for_input(struct sample_job *job, struct sample_input *parsed,
                                  const struct merge_source *source)
{
	const struct context *context = job->job.context;
	struct sample_profile *profile = &parsed->file.profile;
	if (parsed->file.has_unknown_section)
		context_lose(context, WARNING_GENERAL, source->path,
		             "a section of an unknown type is left out");
	sample_record_outcome(parsed->masking, context, source->path);
	sample_record_outcome(parsed->renaming, context, source->path);
	uint32_t parts = profile->traits.parts | (source->is_total ? 0 : PART_NEW_DATA);
	parts |= profile->traits.hashed || !profile->roots.count ? 0 : PART_FUNCTION_NAMES;
	bool drops_symbols =
		job->options.drop_symbols && profile->symbols.count && !source->is_total;
	if (drops_symbols)
		vector_free(&profile->symbols);
	// No profile holds all that a recording does.
	if (drops_symbols || parsed->recording.samples || parsed->masking.cut_discriminators ||
	    (job->options.layout == LAYOUT_FLAT && !sample_is_flat(profile))) {
		parts |= PART_DROPPED_ON_READING;
		context_lose_quietly(context, PART_DROPPED_ON_READING);
	}
	return parts | (profile->symbols.count ? PART_SYMBOL_LIST : 0);
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct sample_job *job = state;
	for (size_t i = 0; i < count; i++) {
		struct merge_item *item = items[i];
		const struct merge_source *source = item->source;
		struct sample_input *parsed = item->parsed;
		if (!parsed)
			continue;
		struct sample_file *file = &parsed->file;
		if (source->is_total && !follow_total(job, file, &item->err))
			continue;
		job->has_recording_for_gcc |= parsed->recording.is_for_gcc;
		item->facts.parts = account_for_input(job, parsed, source);
		if (file->format.encoding == SAMPLE_GCC &&
		    file->format.version != AFDO_VERSION_OF_LLVM)
			job->afdo_version = MAX(job->afdo_version, file->format.version);
		sample_sum_add(&job->sum, &file->profile, source->weight, job->job.context,
		               source->path, &item->err);
	}
}

static void report_item(void *state, const struct merge_item *item)
{
	const struct sample_job *job = state;
	const struct sample_input *parsed = item->parsed;
	if (parsed && !item->err.code)
		perf_account_tell(&parsed->recording, job->job.context, item->source->path);
}

static void release_item(void *state, struct merge_item *item)
{
	(void)state;
	if (item->parsed)
		sample_profile_free(&((struct sample_input *)item->parsed)->file.profile);
}

// What the options leave open, the inputs decide. Under --llvm they do not, as for LLVM.
static void follow_inputs(struct sample_job *job)
{
	struct sample_write_options *write = &job->options.write;
	uint32_t *parts = &job->sum.profile.traits.parts;
	if (job->sum.has_complete_input && !write->partial)
		*parts &= ~(uint32_t)PART_PARTIAL_MARK;
	if (!write->afdo_version)
		write->afdo_version = job->afdo_version;
	if (write->llvm)
		return;
	write->partial |= (*parts & PART_PARTIAL_MARK) != 0;
	write->vtables |= (*parts & PART_VTABLE_COUNTS) != 0;
	write->unique_mark = true;
}

static bool finish(struct job *base, struct error *err)
{
	(void)err;
	struct sample_job *job = (struct sample_job *)base;
	const struct sample_job_options *options = &job->options;
	const struct context *context = base->context;
	struct sample_profile *profile = &job->sum.profile;
	sample_sum_finish(&job->sum);
	follow_inputs(job);
	if (!sample_write_keeps_source_files(&options->write))
		sample_record_outcome(sample_drop_source_files(profile), context, NULL);
	sample_profile_sort(profile);
	if (options->cold.trim || options->cold.merge) {
		sample_summarize(profile, options->read.summary_per_context, context->pool);
		sample_reduce_cold(profile,
		                   sample_threshold_of(&profile->summary, options->cold_threshold),
		                   options->cold, context);
		sample_profile_sort(profile);
	}
	if (options->layout == LAYOUT_FLAT)
		sample_flatten(profile, context);
	if (options->layout == LAYOUT_NESTED)
		sample_nest(profile, options->keep_bases, context);
	if (options->layout)
		sample_profile_sort(profile);
	sample_filter(profile, &job->filter, context);
	return true;
}

static bool write_result(struct job *base, struct output *out, struct error *err)
{
	struct sample_job *job = (struct sample_job *)base;
	const struct sample_write_options *write = &job->options.write;
	if ((job->afdo_version || job->has_recording_for_gcc) && job->options.encoding_is_default &&
	    !job->has_total)
		context_warn(base->context, WARNING_GENERAL, NULL,
		             "the inputs are for GCC, which cannot read this output in LLVM's "
		             "format; give --gcc");
	return sample_write(&job->sum.profile, write, base->context, out, err);
}

static void free_job(struct job *base)
{
	struct sample_job *job = (struct sample_job *)base;
	sample_sum_finish(&job->sum);
	sample_profile_free(&job->sum.profile);
	name_filter_free(&job->filter);
	renames_free(&job->renames);
	perf_binary_release(&job->binary);
	sample_names_release(&job->names);
	memory_free(job);
}

static const struct job_type type = {
	.steps = {read_item, add_items, release_item, report_item, .batch_bytes = BATCH_BYTES,
                  .slides = true},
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
	job->binary = perf_binary_new(&options->read.binary);
	job->sum.profile.names = job->names = sample_names_new();
	if (sample_write_check(&job->options.write, err) &&
	    name_filter_init(&job->filter, options->function, options->no_function, err) &&
	    (!options->remapping_file ||
	     renames_read(options->remapping_file, &job->renames, err)) &&
	    (!options->symbol_file || read_symbols(options->symbol_file, &job->sum.profile, err)))
		return &job->job;
	free_job(&job->job);
	return NULL;
}

bool sample_job_sum(struct sample_profile *profile, struct merge_source *sources, size_t count,
                    const struct sample_read_options *options, const struct context *context,
                    struct error *err)
{
	CLEANUP(perf_binary_release) struct perf_binary *binary = perf_binary_new(&options->binary);
	struct sample_job job = {.job = {&type, context},
	                         .options.read = *options,
	                         .names = profile->names,
	                         .binary = binary,
	                         .sum.profile = *profile};
	bool ok = job_sum(&job.job, sources, count, err);
	sample_sum_finish(&job.sum);
	*profile = job.sum.profile;
	return ok;
}
