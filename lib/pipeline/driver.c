#include "pipeline/driver.h"

#define BATCH_INPUTS 256

struct batch {
	const struct merge_steps *steps;
	void *state;
	struct merge_item *items;
	size_t count;
	bool was_light; // The last needed little memory beside its files, so the next may be wider.
};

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
	struct os_status status;
	if (source->opened)
		return source->opened->bytes.size;
	if (source->size)
		return source->size;
	if (!os_status_of(source->path, &status) || status.type != OS_REGULAR)
		return if_stream;
	return source->size = status.size;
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
	if (num_sound && batch->steps->add)
		batch->steps->add(batch->state, sound, num_sound);
	for (size_t i = 0; i < batch->count; i++) {
		struct merge_item *item = &batch->items[i];
		merge_source_record(item->source, &item->input, &item->err);
		item->source->parts = item->facts.parts;
		merge_tally_input(tally, context, item->source, &item->err);
		if (batch->steps->report)
			batch->steps->report(batch->state, item);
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
	return merge_tally_verdict(tally, context, err);
}
