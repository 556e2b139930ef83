#include "merge/instr/internal.h"

#include "algo/counts.h"
#include <stdatomic.h>
#include <stdlib.h>

// While the ceiling is below this, no sum can overflow or hold a pseudo count, so wrapping adds
// are exact, in any order.
#define CALM_CEILING (UINT64_C(1) << 63)
#define FIND_GRAIN 4096

struct layout_state {
	const struct instr_layout *layout;
	uint32_t *slots; // NULL until all its records are stored.
	bool fits;       // Each has the shape of the stored one.
	bool holds_sums;
	size_t repeats; // No record occurs in it more often.
};

// A step, and what planning it needs.
struct plan {
	struct instr_step *step;
	struct arena *arena;
	const struct instr_store *store;
	struct pool *pool;
	const struct instr_record *records; // NULL if the slots are known already.
	atomic_size_t absent;
};

void instr_records_init(struct instr_records *records, const struct context *context,
                        struct instr_rules rules, const struct renames *renames)
{
	*records = (struct instr_records){.store.renames = renames};
	instr_lanes_init(&records->lanes, context, rules);
}

static struct layout_state *state_of(struct instr_records *records,
                                     const struct instr_layout *layout)
{
	while (records->layouts.count <= layout->id)
		*vector_push(&records->layouts) = (struct layout_state){0};
	records->layouts.items[layout->id].layout = layout;
	return &records->layouts.items[layout->id];
}

static void find_range(void *shared, size_t begin, size_t end)
{
	struct plan *plan = shared;
	plan->absent += instr_store_find_and_mark(plan->store, plan->records + begin, end - begin,
	                                          plan->step->slots + begin);
}

static void find_slots(void *shared, size_t index)
{
	struct plan *plan = (struct plan *)shared + index;
	if (plan->records)
		pool_for_ranges(plan->pool, plan->step->part.num_records, FIND_GRAIN, find_range,
		                plan);
}

static void start_plan(struct instr_records *records, struct plan *plan)
{
	const struct instr_part *part = &plan->step->part;
	plan->store = &records->store;
	plan->pool = records->lanes.context->pool;
	plan->step->slots = part->run ? state_of(records, part->run->layout)->slots : NULL;
	if (plan->step->slots)
		return;
	plan->records = part->run ? part->run->layout->records : part->records;
	plan->step->slots = ARENA_ARRAY(plan->arena, uint32_t, part->num_records);
}

static void learn_layout(struct layout_state *state, const struct instr_store *store,
                         const uint32_t *slots)
{
	const struct instr_layout *layout = state->layout;
	state->slots = memory_alloc(layout->num_records, sizeof *state->slots);
	state->fits = true;
	state->repeats = 1;
	for (size_t i = 0; i < layout->num_records; i++) {
		state->slots[i] = slots[i] & SLOT_INDEX;
		state->repeats += i && state->slots[i] <= state->slots[i - 1];
		state->fits &= instr_record_fits(&store->records.items[state->slots[i]],
		                                 &layout->records[i]);
	}
}

static void finish_plan(struct instr_records *records, struct plan *plan)
{
	struct instr_step *step = plan->step;
	struct layout_state *state =
		step->part.run ? state_of(records, step->part.run->layout) : NULL;
	if (plan->absent) {
		instr_part_list(&step->part, plan->arena);
		instr_store_admit(&records->store, step->part.records, step->part.num_records,
		                  step->slots);
	}
	if (!state || !state->layout)
		return;
	if (!state->slots)
		learn_layout(state, &records->store, step->slots);
	if (!state->fits || !step->cannot_overflow)
		instr_part_list(&step->part, plan->arena);
	state->holds_sums |= step->part.run != NULL;
}

// Batches hold the same new records many times over, so only the file with most of them counts.
static void reserve_for(struct instr_store *store, const struct plan *plans, size_t count)
{
	size_t most = 0;
	for (size_t i = 0, in_file = 0; i < count; i++) {
		in_file =
			plans[i].absent + (i && plans[i].arena == plans[i - 1].arena ? in_file : 0);
		most = MAX(most, in_file);
	}
	instr_store_reserve(store, most);
}

static uint64_t add_to_ceiling(uint64_t ceiling, uint64_t amount, uint64_t times)
{
	return saturating_add(ceiling, amount, times, CALM_CEILING, &(bool){false});
}

// The most that the steps can add to any one counter.
static uint64_t largest_gain(struct instr_records *records, const struct instr_step *steps,
                             size_t count)
{
	uint64_t gain = 0;
	for (const struct instr_step *step = steps; step < steps + count; step++) {
		size_t repeats =
			step->part.run ? state_of(records, step->part.run->layout)->repeats : 0;
		gain = add_to_ceiling(gain, add_to_ceiling(0, step->part.ceiling, step->weight),
		                      repeats ? repeats : step->part.num_records);
	}
	return gain;
}

// Whether nothing can overflow in these steps. If it can, the layouts are folded first, so that
// the right input is blamed.
static bool raise_ceiling(struct instr_records *records, const struct instr_step *steps,
                          size_t count)
{
	uint64_t gain = largest_gain(records, steps, count);
	if (add_to_ceiling(records->ceiling, gain, 1) == CALM_CEILING)
		instr_records_fold(records);
	// The bound is far above the truth, so the truth may make room again.
	if (add_to_ceiling(records->ceiling, gain, 1) == CALM_CEILING && gain < CALM_CEILING / 2 &&
	    !records->is_near_overflow) {
		records->ceiling = 0;
		for (size_t i = 0; i < records->store.records.count; i++) {
			const struct instr_record *record = &records->store.records.items[i];
			records->ceiling |=
				counts_ceiling_portable(record->counters, record->num_counters);
		}
		records->is_near_overflow = records->ceiling >= CALM_CEILING / 4;
	}
	records->ceiling = add_to_ceiling(records->ceiling, gain, 1);
	return records->ceiling < CALM_CEILING;
}

void instr_records_add(struct instr_records *records, const struct instr_addend *addends,
                       size_t count)
{
	CLEANUP(vector_free) VECTOR(struct instr_step) steps = {0};
	CLEANUP(vector_free) VECTOR(struct plan) plans = {0};
	for (const struct instr_addend *addend = addends; addend < addends + count; addend++) {
		for (size_t i = 0; i < addend->file->num_parts; i++) {
			const struct instr_part *part = &addend->file->parts[i];
			*vector_push(&steps) =
				(struct instr_step){*part, NULL, addend->weight, addend->path,
			                            !addend->file->names_are_kept};
			*vector_push(&plans) = (struct plan){.arena = addend->arena};
		}
	}
	bool is_calm = raise_ceiling(records, steps.items, steps.count);
	for (size_t i = 0; i < plans.count; i++) {
		steps.items[i].cannot_overflow = is_calm;
		plans.items[i].step = &steps.items[i];
		start_plan(records, &plans.items[i]);
	}
	pool_for(records->lanes.context->pool, plans.count, find_slots, plans.items);
	reserve_for(&records->store, plans.items, plans.count);
	for (size_t i = 0; i < plans.count; i++)
		finish_plan(records, &plans.items[i]);
	instr_lanes_add(&records->lanes, &records->store, steps.items, steps.count);
}

// The layout's records have empty sites, and adding those orders equal counts as each run's
// empty sites would have.
void instr_records_fold(struct instr_records *records)
{
	CLEANUP(vector_free) VECTOR(struct instr_step) steps = {0};
	for (size_t i = 0; i < records->layouts.count; i++) {
		const struct layout_state *state = &records->layouts.items[i];
		if (state->holds_sums)
			*vector_push(&steps) = (struct instr_step){
				{state->layout->records, state->layout->num_records},
				state->slots,
				1};
	}
	instr_lanes_add(&records->lanes, &records->store, steps.items, steps.count);
	for (size_t i = 0; i < records->layouts.count; i++) {
		struct layout_state *state = &records->layouts.items[i];
		if (state->holds_sums)
			memset(state->layout->cells, 0,
			       state->layout->num_cells * sizeof(uint64_t));
		state->holds_sums = false;
	}
}

void instr_records_finish(struct instr_records *records, struct instr_profile *profile)
{
	instr_records_fold(records);
	table_free(&records->store.by_key);
	profile->records = records->store.records.items;
	profile->num_records = records->store.records.count;
}

void instr_records_free(struct instr_records *records)
{
	for (size_t i = 0; i < records->layouts.count; i++)
		free(records->layouts.items[i].slots);
	vector_free(&records->layouts);
	instr_lanes_free(&records->lanes);
	instr_store_free(&records->store);
}
