#include "pipeline/instr/instr.h"

#include "format/encoding.h"
#include "merge/instr/instr.h"
#include "reader/instr/instr.h"
#include "writer/instr/instr.h"

#define BATCH_BYTES (20 * MIB)

struct raw_job {
	struct job job;
	struct instr_reader *reader;
	struct raw_sum sum;
	bool has_inputs;
};

struct parsed {
	struct instr_file file;
	struct raw_profile *profiles; // One for each part.
};

static bool read_item(void *state, struct merge_item *item)
{
	const struct raw_job *job = state;
	enum encoding encoding = detect_encoding(item->input.bytes);
	struct parsed *parsed = item->parsed = ARENA_ZEROED(&item->arena, struct parsed, 1);
	if (!instr_read(job->reader, &item->input, &item->arena, &parsed->file, &item->err))
		return false;
	if (encoding != ENCODING_INSTR_RAW && encoding != ENCODING_EMPTY)
		return error_set(&item->err, ERROR_INCOMPATIBLE,
		                 "--raw takes only raw profiles, but this one is %s",
		                 instr_facts(&parsed->file).format);
	parsed->profiles =
		raw_profiles_list(item->input.bytes, &parsed->file, &item->arena, &item->err);
	for (size_t i = 0; i < parsed->file.num_parts; i++)
		if (parsed->profiles[i].module.flags & INSTR_TEMPORAL)
			return error_set(&item->err, ERROR_INCOMPATIBLE,
			                 "a raw profile has room for only one temporal trace, so "
			                 "these cannot be summed; merge without --raw");
	item->facts = instr_facts(&parsed->file);
	return !item->err.code;
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct raw_job *job = state;
	job->has_inputs = true;
	for (size_t i = 0; i < count; i++) {
		const struct parsed *parsed = items[i]->parsed;
		const struct merge_source *source = items[i]->source;
		bool overflowed = false;
		for (size_t k = 0; k < parsed->file.num_parts; k++)
			overflowed |= raw_sum_add(&job->sum, &parsed->profiles[k], source->weight);
		if (overflowed)
			context_warn(job->job.context, WARNING_OVERFLOW, source->path,
			             "counter overflow");
	}
}

static bool finish(struct job *base, struct error *err)
{
	(void)err;
	const struct raw_job *job = (struct raw_job *)base;
	if (job->has_inputs && !job->sum.totals.count)
		context_warn(
			base->context, WARNING_GENERAL, NULL,
			"every input is empty, and so is the output; were the programs killed?");
	raw_sum_check(&job->sum, base->context);
	return true;
}

static bool write_result(struct job *base, struct output *out, struct error *err)
{
	(void)err;
	const struct raw_job *job = (struct raw_job *)base;
	instr_raw_write(job->sum.totals.items, job->sum.totals.count, out);
	return true;
}

static void free_job(struct job *base)
{
	struct raw_job *job = (struct raw_job *)base;
	raw_sum_free(&job->sum);
	instr_reader_free(job->reader);
	memory_free(job);
}

static const struct job_type type = {
	.steps = {.read = read_item,
                  .add = add_items,
                  .batch_bytes = BATCH_BYTES,
                  .starts_small = true,
                  .slides = true},
	.finish = finish,
	.write = write_result,
	.free = free_job,
};

struct job *instr_raw_job_new(const struct context *context)
{
	struct raw_job *job = memory_alloc(1, sizeof *job);
	const struct instr_read_options options = {.pool = context->pool, .is_for_sum = true};
	*job = (struct raw_job){.job = {&type, context}, .reader = instr_reader_new(&options)};
	return &job->job;
}
