#include "pipeline/coverage/tracefile.h"

#include "format/encoding.h"
#include "reader/coverage/tracefile.h"
#include "writer/coverage/coverage.h"
#include <inttypes.h>

#define BATCH_BYTES (8 * MIB)
#define RACE_ADVICE "as when threads race; compile with -fprofile-update=atomic"

struct tracefile_job {
	struct job job;
	struct tracefile_job_options options;
	struct coverage_sum *sum; // own_sum, or the caller's.
	struct coverage_sum own_sum;
	bool met_unknown_record;
};

static bool read_item(void *state, struct merge_item *item)
{
	const struct tracefile_job *job = state;
	struct span text = item->input.bytes;
	if (detect_encoding(text) != ENCODING_TRACEFILE && !detect_is_blank(text))
		return detect_refuse(text, KIND_COVERAGE, &item->err);
	struct tracefile *file = item->parsed = ARENA_ZEROED(&item->arena, struct tracefile, 1);
	if (!tracefile_read(text, file, &item->err))
		return false;
	if (job->options.only_checks && file->negative_count_line)
		return error_at_line(&item->err, file->negative_count_line,
		                     "a count is negative, " RACE_ADVICE);
	bool is_lcov2 = file->coverage.is_lcov2;
	item->facts = (struct profile_facts){.kind = KIND_COVERAGE,
	                                     .format = "tracefile",
	                                     .version = is_lcov2 ? 2 : 1,
	                                     .parts = is_lcov2 ? PART_LCOV2 : 0};
	item->facts.parts |= file->unknown_record_line ? PART_UNKNOWN_RECORDS : 0;
	for (size_t i = 0; i < file->coverage.sources.count; i++)
		item->facts.functions += file->coverage.sources.items[i].functions.count;
	return true;
}

static void report_oddities(struct tracefile_job *job, const struct merge_item *item)
{
	const struct tracefile *file = item->parsed;
	const struct context *context = job->job.context;
	const char *path = item->source->path;
	if (file->negative_count_line)
		context_warn(context, WARNING_GENERAL, NULL,
		             "%s:%" PRIu64
		             ": a negative count is taken as 0; it arises " RACE_ADVICE,
		             path, file->negative_count_line);
	if (!file->unknown_record_line)
		return;
	if (!job->met_unknown_record)
		context_warn(context, WARNING_GENERAL, NULL,
		             "%s:%" PRIu64 ": records of the unknown sort %.*s are left out", path,
		             file->unknown_record_line, SPAN_ARG(file->unknown_record));
	job->met_unknown_record = true;
	context_lose_quietly(context, PART_UNKNOWN_RECORDS);
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct tracefile_job *job = state;
	for (size_t i = 0; i < count; i++) {
		const struct tracefile *file = items[i]->parsed;
		if (coverage_sum_queue(job->sum, &file->coverage, items[i]->source->weight,
		                       &items[i]->err))
			report_oddities(job, items[i]);
	}
	coverage_sum_flush(job->sum, job->job.context->pool);
}

static void release_item(void *state, struct merge_item *item)
{
	(void)state;
	struct tracefile *file = item->parsed;
	if (file)
		coverage_free(&file->coverage);
}

static bool finish(struct job *base, struct error *err)
{
	struct coverage_sum *sum = ((struct tracefile_job *)base)->sum;
	coverage_sum_finish(sum);
	if (sum->left_out_sources || sum->left_out_branches)
		context_lose_quietly(base->context, 0);
	return sum->coverage.sources.count || !sum->left_out_sources ||
	       error_set(err, ERROR_USAGE, SOURCE_RULES_LEAVE_NOTHING);
}

static bool write_sum(struct job *base, struct output *out, struct error *err)
{
	const struct tracefile_job *job = (struct tracefile_job *)base;
	const struct tracefile_options options = {job->options.dialect};
	return tracefile_write(&job->sum->coverage, &options, base->context, out, err);
}

static void free_job(struct job *base)
{
	coverage_sum_free(&((struct tracefile_job *)base)->own_sum);
	memory_free(base);
}

static const struct job_type type = {
	.steps = {.read = read_item,
                  .add = add_items,
                  .release = release_item,
                  .batch_bytes = BATCH_BYTES,
                  .input_per_thread = true},
	.finish = finish,
	.write = write_sum,
	.free = free_job,
};

struct job *tracefile_job_new(const struct tracefile_job_options *options,
                              const struct context *context, struct error *err)
{
	if (!source_rules_check(&options->rules, err))
		return NULL;
	struct tracefile_job *job = memory_alloc(1, sizeof *job);
	*job = (struct tracefile_job){{&type, context},
	                              *options,
	                              &job->own_sum,
	                              {&job->options.rules, .keeps_test_names = true}};
	return &job->job;
}

bool tracefiles_add(struct coverage_sum *sum, struct merge_source *files, size_t count,
                    struct merge_tally *tally, const struct context *context, struct error *err)
{
	struct tracefile_job job = {{&type, context}, .sum = sum};
	return job_add(&job.job, files, count, tally, err);
}

bool tracefiles_refuse_view(struct error *err)
{
	return error_set(err, ERROR_UNSUPPORTED,
	                 "tracefiles have no such report; `proftool cov` has their JSON and their "
	                 "pages, and compares two with --baseline");
}
