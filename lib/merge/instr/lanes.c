#include "merge/instr/internal.h"

#include "algo/counts.h"
#include <stdlib.h>

#define BLOCK ((size_t)64)      // Records whose cache misses overlap.
#define STRIPE_CELLS (16 * KIB) // A lane sums a stripe of a layout for all runs of a batch.
#define VECTOR_FROM 16
#define RECORDS_PER_LANE 4096 // Less is not worth a thread.

struct finding {
	size_t step, index;
	enum warning_sort sort;
};

struct instr_lane {
	struct arena arena;
	VECTOR(struct finding) findings;
	char apart[CACHE_LINE]; // Keeps the lanes off each other's cache lines.
};

struct batch {
	struct instr_lanes *lanes;
	struct instr_record *stored;
	const struct instr_step *steps;
	size_t num_steps, num_lanes;
};

// One lane at one step.
struct turn {
	const struct batch *batch;
	const struct instr_step *step;
	struct instr_lane *lane;
	size_t lane_index;
};

void instr_lanes_init(struct instr_lanes *lanes, const struct context *context,
                      struct instr_rules rules)
{
	*lanes = (struct instr_lanes){
		context, rules, memory_zeroed(pool_threads(context->pool), sizeof *lanes->lanes)};
}

void instr_lanes_free(struct instr_lanes *lanes)
{
	for (size_t i = 0; i < pool_threads(lanes->context->pool); i++) {
		arena_free(&lanes->lanes[i].arena);
		vector_free(&lanes->lanes[i].findings);
	}
	free(lanes->lanes);
}

// Neighbours share an owner, as they share cache lines.
static inline bool owns(const struct turn *turn, uint32_t slot)
{
	uint32_t scattered = (slot & SLOT_INDEX) / STRIPE_RECORDS * UINT32_C(0x9e3779b1);
	return (uint64_t)scattered * turn->batch->num_lanes >> 32 == turn->lane_index;
}

static inline struct instr_record *stored_at(const struct turn *turn, size_t index)
{
	return &turn->batch->stored[turn->step->slots[index] & SLOT_INDEX];
}

static inline void note(const struct turn *turn, size_t index, enum warning_sort sort)
{
	if (sort != INSTR_NO_WARNING)
		*vector_push(&turn->lane->findings) =
			(struct finding){(size_t)(turn->step - turn->batch->steps), index, sort};
}

// Adds a plain record and those that ride on it, as one stretch of counters.
static inline void add_stretch(const struct turn *turn, size_t first)
{
	const struct instr_step *step = turn->step;
	const struct instr_record *records = step->part.records;
	size_t last = first;
	while (last + 1 < step->part.num_records &&
	       step->slots[last + 1] == ((step->slots[last] + 1) | SLOT_RIDES))
		last++;
	while ((const void *)records[last].counters == instr_zeros)
		last--;
	unaligned_u64 *sums = stored_at(turn, first)->counters;
	const unaligned_u64 *counts = records[first].counters;
	size_t size = (size_t)(records[last].counters - counts) + records[last].num_counters;
	if (size >= VECTOR_FROM)
		counts_add((uint64_t *)sums, counts, size, step->weight);
	for (size_t i = 0; size < VECTOR_FROM && i < size; i++)
		sums[i] += counts[i] * step->weight;
}

static inline void add_record(const struct turn *turn, size_t index)
{
	const struct instr_step *step = turn->step;
	const struct instr_rules *rules = &turn->batch->lanes->rules;
	struct instr_record *sum = stored_at(turn, index);
	struct arena *arena = &turn->lane->arena;
	if (!(step->slots[index] & SLOT_IS_NEW)) {
		note(turn, index,
		     instr_record_add(sum, &step->part.records[index], step->weight, rules, arena));
		return;
	}
	if (step->copies_names)
		sum->name = arena_copy(arena, sum->name, sum->name_size, 1);
	note(turn, index, instr_record_adopt(sum, step->weight, rules, arena));
}

static void add_records(const struct turn *turn)
{
	const struct instr_part *part = &turn->step->part;
	// Without the promise, every record takes the plain rule.
	uint32_t marks = turn->step->cannot_overflow ? SLOT_IS_PLAIN | SLOT_RIDES : 0;
	const uint32_t *slots = turn->step->slots;
	for (size_t next = 0; next < part->num_records;) {
		size_t own[BLOCK], count = 0;
		for (; next < part->num_records && count < BLOCK; next++) {
			while (next + 4 < part->num_records &&
			       slots[next] & slots[next + 1] & slots[next + 2] & slots[next + 3] &
			               marks & SLOT_RIDES)
				next += 4;
			own[count] = next;
			count += owns(turn, slots[next]) & !(slots[next] & marks & SLOT_RIDES);
		}
		for (size_t i = 0; i < count; i++) {
			prefetch(stored_at(turn, own[i]));
			prefetch(part->records[own[i]].counters);
			prefetch(part->records[own[i]].extras);
		}
		for (size_t i = 0; i < count; i++) {
			prefetch(stored_at(turn, own[i])->counters);
			prefetch(stored_at(turn, own[i])->extras);
		}
		for (size_t i = 0; i < count; i++)
			if (slots[own[i]] & marks)
				add_stretch(turn, own[i]);
			else
				add_record(turn, own[i]);
	}
}

static void add_observations(const struct turn *turn)
{
	const struct instr_run *run = turn->step->part.run;
	for (size_t next = 0; next < run->num_observations;) {
		const struct instr_observation *own[BLOCK];
		size_t count = 0;
		for (; next < run->num_observations && count < BLOCK; next++) {
			own[count] = &run->observations[next];
			count += owns(turn, turn->step->slots[own[count]->record]);
		}
		for (size_t i = 0; i < count; i++)
			prefetch(stored_at(turn, own[i]->record)->extras);
		for (size_t i = 0; i < count; i++)
			prefetch(stored_at(turn, own[i]->record)->extras->sites);
		for (size_t i = 0; i < count; i++)
			note(turn, own[i]->record,
			     instr_record_add_sites(stored_at(turn, own[i]->record), own[i]->sites,
			                            turn->step->weight, &turn->batch->lanes->rules,
			                            &turn->lane->arena));
	}
}

static void add_run(const struct turn *turn)
{
	const struct instr_run *run = turn->step->part.run;
	const struct instr_layout *layout = run->layout;
	size_t lanes = turn->batch->num_lanes,
	       first_stripe = (turn->lane_index + layout->id) % lanes;
	for (size_t at = first_stripe * STRIPE_CELLS; at < layout->num_cells;
	     at += lanes * STRIPE_CELLS)
		counts_add(layout->cells + at, run->cells + at,
		           MIN(STRIPE_CELLS, layout->num_cells - at), turn->step->weight);
	for (size_t i = 0; !first_stripe && i < layout->bitmap_size; i++)
		layout->bitmap[i] |= run->bitmap[i];
	add_observations(turn);
}

static void run_lane(void *shared, size_t lane_index)
{
	const struct batch *batch = shared;
	struct turn turn = {batch, batch->steps, &batch->lanes->lanes[lane_index], lane_index};
	for (; turn.step < batch->steps + batch->num_steps; turn.step++)
		(turn.step->part.run ? add_run : add_records)(&turn);
}

static int in_input_order(const void *a, const void *b)
{
	const struct finding *first = a, *second = b;
	int order = compare_u64(first->step, second->step);
	return order ? order : compare_u64(first->index, second->index);
}

static void report_findings(const struct batch *batch)
{
	CLEANUP(vector_free) VECTOR(struct finding) all = {0};
	for (struct instr_lane *lane = batch->lanes->lanes;
	     lane < batch->lanes->lanes + batch->num_lanes; lane++) {
		for (size_t i = 0; i < lane->findings.count; i++)
			*vector_push(&all) = lane->findings.items[i];
		lane->findings.count = 0;
	}
	if (all.count)
		qsort(all.items, all.count, sizeof *all.items, in_input_order);
	for (size_t i = 0; i < all.count; i++) {
		const struct instr_step *step = &batch->steps[all.items[i].step];
		const struct instr_record *record =
			&batch->stored[step->slots[all.items[i].index] & SLOT_INDEX];
		context_lose(batch->lanes->context, all.items[i].sort, step->path, "%.*s: %s",
		             (int)MIN(record->name_size, 64 * KIB), record->name,
		             instr_warning_text(all.items[i].sort));
	}
}

void instr_lanes_add(struct instr_lanes *lanes, struct instr_store *store,
                     const struct instr_step *steps, size_t count)
{
	size_t work = 0, threads = pool_threads(lanes->context->pool);
	for (size_t i = 0; i < count; i++)
		work += steps[i].part.num_records / (steps[i].part.run ? 8 : 1);
	struct batch batch = {lanes, store->records.items, steps, count,
	                      MIN(threads, 1 + work / RECORDS_PER_LANE)};
	pool_for(lanes->context->pool, batch.num_lanes, run_lane, &batch);
	report_findings(&batch);
}
