#include "pipeline/gcda/gcda.h"

#include "format/gcda/gcda.h"
#include "reader/gcda/gcda.h"
#include "writer/gcda/gcda.h"

struct gcda_job {
	struct job job;
	struct gcda_file sum;
	bool only_checks;
};

static bool read_item(void *state, struct merge_item *item)
{
	const struct gcda_job *job = state;
	struct gcda_file *file = item->parsed = ARENA_ZEROED(&item->arena, struct gcda_file, 1);
	if (!gcda_read(item->input.bytes, file, &item->err) ||
	    (job->only_checks && !gcda_check_arcs(file, &item->err)))
		return false;
	gcda_weigh(file, item->source->weight);
	item->facts = (struct profile_facts){.kind = KIND_GCDA,
	                                     .format = file->version ? "gcda" : "empty",
	                                     .version = gcda_release(file->version).major,
	                                     .functions = file->num_functions};
	struct gcda_producer producer = gcda_producer(file);
	if (file->version)
		item->facts.producers = arena_copy_string(&item->arena, producer.text);
	return true;
}

static void add_items(void *state, struct merge_item *const *items, size_t count)
{
	struct gcda_job *job = state;
	for (size_t i = 0; i < count; i++) {
		struct gcda_losses losses = {0};
		if (gcda_merge(&job->sum, items[i]->parsed, GCDA_AS_RUNTIME, &losses,
		               &items[i]->err))
			gcda_record_losses(job->job.context, items[i]->source->path, &losses);
	}
}

static void release_item(void *state, struct merge_item *item)
{
	(void)state;
	if (item->parsed)
		gcda_file_free(item->parsed);
}

static bool finish(struct job *job, struct error *err)
{
	(void)job;
	(void)err;
	return true;
}

static bool write_result(struct job *job, struct output *out, struct error *err)
{
	return gcda_write(&((struct gcda_job *)job)->sum, &out->pending, err);
}

static void free_job(struct job *job)
{
	gcda_file_free(&((struct gcda_job *)job)->sum);
	memory_free(job);
}

static const struct job_type type = {
	.steps = {.read = read_item,
                  .add = add_items,
                  .release = release_item,
                  .batch_bytes = 4 * MIB,
                  .input_per_thread = true},
	.finish = finish,
	.write = write_result,
	.free = free_job,
};

struct job *gcda_job_new(const struct context *context, bool only_checks)
{
	struct gcda_job *job = memory_zeroed(1, sizeof *job);
	job->job = (struct job){&type, context};
	job->only_checks = only_checks;
	return &job->job;
}
