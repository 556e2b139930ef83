#include "pipeline/driver.h"

#include "base/stats.h"

#define WINDOW_INPUTS ((size_t)256)

struct slot {
	struct merge_item item;
	uint64_t size;
	atomic_bool is_read;
	struct slot *next_finished;
};

// The sources from begin to end are being read, or wait to be added.
struct window {
	const struct context *context;
	const struct merge_steps *steps;
	void *state;
	struct merge_source *sources;
	size_t count, begin, end;
	uint64_t bytes;
	struct slot *slots[WINDOW_INPUTS];
	os_mutex lock;
	struct slot *finished; // Under the lock. They were added, and wait to be closed.
};

static struct slot **slot_of(struct window *window, size_t index)
{
	return &window->slots[index % WINDOW_INPUTS];
}

// Unmapping a file takes a while, so it is left to the threads that read.
static void close_finished(void *shared, size_t unused)
{
	(void)unused;
	struct window *window = shared;
	for (;;) {
		os_mutex_lock(&window->lock);
		struct slot *slot = window->finished;
		window->finished = slot ? slot->next_finished : NULL;
		os_mutex_unlock(&window->lock);
		if (!slot)
			return;
		if (window->steps->release)
			window->steps->release(window->state, &slot->item);
		arena_free(&slot->item.arena);
		input_close(&slot->item.input);
		memory_free(slot);
	}
}

static void read_item(void *shared, size_t index)
{
	struct window *window = shared;
	struct slot *slot = *slot_of(window, index);
	struct merge_item *item = &slot->item;
	close_finished(window, 0);
	if (merge_source_open(item->source, &item->input, &item->err))
		window->steps->read(window->state, item);
	slot->is_read = true;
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

static void widen(struct window *window)
{
	const struct merge_steps *steps = window->steps;
	size_t threads = pool_threads(window->context->pool);
	size_t least = (steps->input_per_thread ? threads : 1) + (steps->slides && threads > 1);
	size_t most = MIN(window->count - window->begin, WINDOW_INPUTS);
	if (steps->starts_small)
		most = MIN(most, MAX(window->begin, 1));
	if (window->sources[window->begin].is_total)
		most = 1;
	for (; window->end < window->begin + most; window->end++) {
		struct merge_source *source = &window->sources[window->end];
		uint64_t size = size_of(source, steps->batch_bytes);
		if (window->bytes + size > steps->batch_bytes &&
		    window->end >= window->begin + least)
			break;
		window->bytes += size;
		struct slot *slot = *slot_of(window, window->end) = memory_alloc(1, sizeof *slot);
		*slot = (struct slot){{source}, size};
	}
}

// Helps to read until there is something to add, and gives the end of that.
static size_t await_reads(struct window *window, struct pool_queue *reads)
{
	size_t end = window->begin;
	do
		pool_queue_work(reads, &(*slot_of(window, end++))->is_read);
	while (end < window->end && (!window->steps->slides || (*slot_of(window, end))->is_read));
	return end;
}

static void add_items(struct window *window, size_t end, struct merge_tally *tally)
{
	const struct merge_steps *steps = window->steps;
	struct merge_item *sound[WINDOW_INPUTS];
	size_t num_sound = 0;
	for (size_t i = window->begin; i < end; i++)
		if (!(*slot_of(window, i))->item.err.code)
			sound[num_sound++] = &(*slot_of(window, i))->item;
	if (num_sound && steps->add)
		steps->add(window->state, sound, num_sound);
	for (; window->begin < end; window->begin++) {
		struct slot *slot = *slot_of(window, window->begin);
		struct merge_item *item = &slot->item;
		stats_add_bytes(PHASE_ADD, item->err.code ? 0 : item->input.bytes.size);
		merge_source_record(item->source, &item->input, &item->err);
		item->source->parts = item->facts.parts;
		merge_tally_input(tally, window->context, item->source, &item->err);
		if (steps->report)
			steps->report(window->state, item);
		window->bytes -= slot->size;
		os_mutex_lock(&window->lock);
		slot->next_finished = window->finished;
		window->finished = slot;
		os_mutex_unlock(&window->lock);
	}
}

bool merge_drive(const struct context *context, const struct merge_steps *steps, void *state,
                 struct merge_source *sources, size_t count, struct merge_tally *tally,
                 struct error *err)
{
	struct window window = {context, steps, state, sources, count, .lock = OS_MUTEX_INIT};
	struct activity before = stats_set_phase(PHASE_READ);
	struct pool_queue *reads = pool_queue_new(context->pool, count, read_item, &window);
	while (window.begin < count) {
		context_progress(context, window.begin, count);
		widen(&window);
		pool_queue_allow(reads, window.end);
		size_t end = await_reads(&window, reads);
		stats_set_phase(PHASE_ADD);
		add_items(&window, end, tally);
		stats_set_phase(PHASE_READ);
	}
	pool_queue_free(reads);
	pool_for(context->pool, MIN(count, pool_threads(context->pool)), close_finished, &window);
	stats_switch(before);
	context_progress(context, count, count);
	return merge_tally_verdict(tally, context, err);
}
