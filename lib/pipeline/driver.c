#include "pipeline/driver.h"

#include "format/encoding.h"

#define BATCH_INPUTS 256

struct batch {
	const struct merge_steps *steps;
	void *state;
	struct merge_item *items;
	size_t count;
	bool was_light; // The last one needed little memory beside its files, so the next may be
	                // wider.
};

bool merge_source_open(struct merge_source *source, struct input *in, struct error *err)
{
	if (source->failure)
		return error_copy(err, source->failure);
	if (!source->opened)
		return input_open_screened(in, source->path, detect_may_be_profile, err);
	*in = *source->opened;
	*source->opened = (struct input){0};
	source->opened = NULL;
	return true;
}

static void read_item(void *shared, size_t index)
{
	const struct batch *batch = shared;
	struct merge_item *item = &batch->items[index];
	if (merge_source_open(item->source, &item->input, &item->err))
		batch->steps->read(batch->state, item);
}

static void release_item(void *shared, size_t index)
{
	const struct batch *batch = shared;
	struct merge_item *item = &batch->items[index];
	if (batch->steps->release)
		batch->steps->release(batch->state, item);
	arena_free(&item->arena);
	input_close(&item->input);
}

static uint64_t size_of(struct merge_source *source, uint64_t if_stream)
{
	struct stat status;
	if (source->opened)
		return source->opened->bytes.size;
	if (source->size)
		return source->size;
	if (stat(source->path, &status) || !S_ISREG(status.st_mode))
		return if_stream;
	return source->size = (uint64_t)status.st_size;
}

static void fill_batch(struct batch *batch, struct merge_source *sources, size_t most, size_t least)
{
	uint64_t bytes = 0, budget = batch->steps->batch_bytes * (batch->was_light ? 2 : 1);
	for (batch->count = 0; batch->count < most; batch->count++) {
		bytes += size_of(&sources[batch->count], budget);
		if (bytes > budget && batch->count >= least)
			break;
		batch->items[batch->count] = (struct merge_item){.source = &sources[batch->count]};
	}
}

static void add_batch(const struct context *context, const struct batch *batch,
                      struct merge_tally *tally)
{
	struct merge_item *sound[BATCH_INPUTS];
	size_t num_sound = 0;
	for (size_t i = 0; i < batch->count; i++)
		if (!batch->items[i].err.code)
			sound[num_sound++] = &batch->items[i];
	if (num_sound)
		batch->steps->add(batch->state, sound, num_sound);
	for (size_t i = 0; i < batch->count; i++) {
		struct merge_item *item = &batch->items[i];
		input_is_intact(&item->input, &item->err);
		error_in_file(&item->err, item->source->path);
		item->source->outcome = item->err.code           ? SOURCE_SKIPPED
		                        : item->input.bytes.size ? SOURCE_WHOLE
		                                                 : SOURCE_EMPTY;
		item->source->parts = item->facts.parts;
		item->source->status = item->input.status;
		merge_tally_input(tally, context, MAX(item->input.disk_size, item->source->size),
		                  &item->err);
	}
}

static bool is_light(const struct batch *batch)
{
	uint64_t scratch = 0, bytes = 0;
	for (size_t i = 0; i < batch->count; i++) {
		scratch += batch->items[i].arena.size;
		bytes += batch->items[i].input.bytes.size;
	}
	return scratch < bytes / 16;
}

bool merge_drive(const struct context *context, const struct merge_steps *steps, void *state,
                 struct merge_source *sources, size_t count, struct merge_tally *tally,
                 struct error *err)
{
	CLEANUP(memory_release)
	struct merge_item *items = memory_alloc(MIN(count, BATCH_INPUTS), sizeof *items);
	struct batch batch = {steps, state, items, 0};
	size_t least = steps->input_per_thread ? pool_threads(context->pool) : 1;
	for (size_t done = 0; done < count; done += batch.count) {
		context_progress(context, done, count);
		size_t most = MIN(count - done, BATCH_INPUTS);
		if (steps->starts_small)
			most = MIN(most, MAX(done, 1));
		if (sources[done].is_total)
			most = 1;
		fill_batch(&batch, sources + done, most, least);
		pool_for(context->pool, batch.count, read_item, &batch);
		add_batch(context, &batch, tally);
		batch.was_light = steps->starts_small && is_light(&batch);
		pool_for(context->pool, batch.count, release_item, &batch);
	}
	context_progress(context, count, count);
	return merge_tally_verdict(tally, err);
}
