#include "merge/instr/internal.h"

// A file may claim any number of traces seen. Sampling draws once for each, up to this many.
#define DRAW_LIMIT (UINT64_C(1) << 24)

void trace_reservoir_init(struct trace_reservoir *reservoir, const struct llvm_release *release,
                          uint64_t capacity, uint64_t longest)
{
	*reservoir = (struct trace_reservoir){
		.release = release, .capacity = capacity, .longest = longest};
	random_seed(&reservoir->random, RANDOM_DEFAULT_SEED);
}

static void free_list(trace_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		memory_free((void *)list->items[i].name_refs);
	vector_free(list);
}

// Traces change lists by swapping, so that each always has one owner.
static void swap(struct instr_trace *a, struct instr_trace *b)
{
	struct instr_trace held = *a;
	*a = *b;
	*b = held;
}

static void append(struct trace_reservoir *reservoir, struct instr_trace *trace)
{
	*vector_push(&reservoir->traces) = *trace;
	*trace = (struct instr_trace){0};
}

static void cut(trace_list *list, uint64_t longest)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		list->items[i].length = (size_t)MIN(list->items[i].length, longest);
		if (list->items[i].length)
			list->items[kept++] = list->items[i];
		else
			memory_free((void *)list->items[i].name_refs);
	}
	list->count = kept;
}

static void shuffle(struct random *random, struct instr_trace *traces, size_t count)
{
	for (size_t i = 0; i + 1 < count; i++)
		swap(&traces[i], &traces[i + random_next(random) % (count - i)]);
}

static void add_in_bulk(struct trace_reservoir *reservoir, trace_list *from, uint64_t seen)
{
	if (!from->count)
		return;
	trace_list *kept = &reservoir->traces;
	size_t next = 0;
	while (next < from->count && kept->count < reservoir->capacity)
		append(reservoir, &from->items[next++]);
	shuffle(&reservoir->random, from->items + next, from->count - next);
	for (uint64_t i = kept->count; i < MIN(seen, DRAW_LIMIT) && next < from->count; i++) {
		uint64_t at = random_up_to(&reservoir->random, i);
		if (at < kept->count)
			swap(&kept->items[at], &from->items[next++]);
	}
	reservoir->seen += seen;
}

static void add_one_by_one(struct trace_reservoir *reservoir, trace_list *from)
{
	cut(from, reservoir->longest);
	for (size_t i = 0; i < from->count; i++, reservoir->seen++) {
		if (reservoir->seen < reservoir->capacity) {
			append(reservoir, &from->items[i]);
			continue;
		}
		uint64_t at = random_up_to(&reservoir->random, reservoir->seen);
		if (at < reservoir->traces.count)
			swap(&reservoir->traces.items[at], &from->items[i]);
	}
}

static void add_sample(struct trace_reservoir *reservoir, trace_list *from, uint64_t seen)
{
	trace_list *kept = &reservoir->traces;
	CLEANUP(memory_release) bool *chosen = memory_zeroed(kept->count, sizeof *chosen);
	CLEANUP(vector_free) VECTOR(size_t) places = {0};
	for (uint64_t i = 0; i < MIN(seen, DRAW_LIMIT); i++) {
		uint64_t at = random_up_to(&reservoir->random, reservoir->seen + i);
		if (at < kept->count && !chosen[at]) {
			chosen[at] = true;
			*vector_push(&places) = (size_t)at;
		}
	}
	reservoir->seen += seen;
	shuffle(&reservoir->random, from->items, from->count);
	for (size_t i = 0; i < MIN(places.count, from->count); i++)
		swap(&kept->items[places.items[i]], &from->items[i]);
}

static void add_as_stream(struct trace_reservoir *reservoir, trace_list *from, uint64_t seen)
{
	if (reservoir->seen <= reservoir->capacity && seen > reservoir->capacity) {
		trace_list traces = reservoir->traces;
		uint64_t seen_before = reservoir->seen;
		reservoir->traces = *from;
		reservoir->seen = seen;
		*from = traces;
		seen = seen_before;
	}
	if (seen <= reservoir->capacity)
		add_one_by_one(reservoir, from);
	else
		add_sample(reservoir, from, seen);
}

void trace_reservoir_add(struct trace_reservoir *reservoir, const struct instr_profile *input,
                         uint64_t weight)
{
	if (!input->num_traces)
		return;
	CLEANUP(free_list) trace_list from = {0};
	for (const struct instr_trace *trace = input->traces;
	     trace < input->traces + input->num_traces; trace++) {
		uint64_t *name_refs = memory_alloc(trace->length, sizeof *name_refs);
		memcpy(name_refs, trace->name_refs, trace->length * sizeof *name_refs);
		*vector_push(&from) = (struct instr_trace){weight ? weight : trace->weight,
		                                           name_refs, trace->length};
	}
	if (reservoir->release->cuts_traces_first)
		cut(&from, reservoir->longest);
	if (reservoir->release->samples_traces_in_bulk)
		add_in_bulk(reservoir, &from, input->traces_seen);
	else
		add_as_stream(reservoir, &from, input->traces_seen);
}

void trace_reservoir_free(struct trace_reservoir *reservoir)
{
	free_list(&reservoir->traces);
}
