#include "merge/memprof/memprof.h"

static uint64_t site_key(uint32_t record, uint32_t stack)
{
	return (uint64_t)record << 32 | stack;
}

// Records are indexed only when a later input has them too, so a single input costs nothing.
static void index_call_sites(struct memprof_sum *sum, uint32_t index)
{
	while (sum->indexed_sites.count <= index)
		*vector_push(&sum->indexed_sites) = 0;
	const struct memprof_record *record = &sum->profile.records.items[index];
	for (size_t *done = &sum->indexed_sites.items[index]; *done < record->call_sites.count;
	     ++*done)
		table_intern(&sum->call_site_index,
		             site_key(index, record->call_sites.items[*done].stack),
		             (uint32_t)*done);
}

static void add_call_site(struct memprof_sum *sum, uint32_t index, struct memprof_call_site *site)
{
	struct memprof_record *record = &sum->profile.records.items[index];
	uint32_t known = table_get(&sum->call_site_index, site_key(index, site->stack));
	if (known == TABLE_ABSENT) {
		*vector_push(&record->call_sites) = *site;
		*site = (struct memprof_call_site){0};
		return;
	}
	for (size_t i = 0; i < site->callees.count; i++)
		*vector_push(&record->call_sites.items[known].callees) = site->callees.items[i];
	if (site->callees.count)
		*vector_push(&sum->joined_sites) = (struct site_place){index, known};
}

static void add_record(struct memprof_sum *sum, struct memprof_record *from, const uint32_t *stacks)
{
	struct memprof_profile *profile = &sum->profile;
	uint32_t index = memprof_intern_record(profile, from->guid);
	struct memprof_record *record = &profile->records.items[index];
	for (size_t i = 0; i < from->alloc_sites.count; i++) {
		const struct memprof_alloc_site *site = &from->alloc_sites.items[i];
		*vector_push(&record->alloc_sites) =
			(struct memprof_alloc_site){stacks[site->stack], site->stats};
	}
	index_call_sites(sum, index);
	for (size_t i = 0; i < from->call_sites.count; i++) {
		struct memprof_call_site *site = &from->call_sites.items[i];
		site->stack = stacks[site->stack];
		add_call_site(sum, index, site);
	}
}

// Gives, for each stack of from, its index in profile. It takes over their frames.
static uint32_t *add_stacks(struct memprof_profile *profile, struct memprof_profile *from)
{
	CLEANUP(memory_release) uint32_t *frames = memory_alloc(from->frames.count, sizeof *frames);
	for (size_t i = 0; i < from->frames.count; i++)
		frames[i] = memprof_intern_frame(profile, &from->frames.items[i]);
	uint32_t *stacks = memory_alloc(from->stacks.count, sizeof *stacks);
	for (size_t i = 0; i < from->stacks.count; i++) {
		struct memprof_stack *stack = &from->stacks.items[i];
		for (size_t depth = 0; depth < stack->length; depth++)
			stack->frames[depth] = frames[stack->frames[depth]];
		stacks[i] = memprof_adopt_stack(profile, *stack, memprof_stack_key(*stack));
	}
	return stacks;
}

static void add_data_accesses(struct memprof_data_access *sum, struct memprof_data_access *from)
{
	for (size_t i = 0; i < from->sampled.count; i++)
		memprof_add_datum(sum, &from->sampled.items[i]);
	for (size_t i = 0; i < from->cold_symbols.list.count; i++)
		span_set_intern(&sum->cold_symbols, from->cold_symbols.list.items[i], NULL);
	for (size_t i = 0; i < from->cold_hashes.count; i++)
		memprof_add_cold_hash(sum, from->cold_hashes.items[i]);
}

void memprof_sum_add(struct memprof_sum *sum, struct memprof_profile *profile)
{
	struct memprof_profile *total = &sum->profile;
	if (!sum->has_inputs) {
		sum->has_inputs = true;
		*total = *profile;
		*profile = (struct memprof_profile){0};
		return;
	}
	CLEANUP(memory_release) uint32_t *stacks = add_stacks(total, profile);
	for (size_t i = 0; i < profile->records.count; i++)
		add_record(sum, &profile->records.items[i], stacks);
	for (size_t i = 0; i < profile->names.count; i++)
		memprof_set_name(total, profile->names.items[i]);
	add_data_accesses(&total->data_access, &profile->data_access);
	arena_adopt(&total->arena, &profile->arena); // It holds the stacks, statistics and symbols.
}

static void drop_repeated_callees(struct memprof_call_site *site)
{
	CLEANUP(table_free) struct table seen = {0};
	uint32_t kept = 0;
	for (size_t i = 0; i < site->callees.count; i++)
		if (table_intern(&seen, site->callees.items[i], kept) == kept)
			site->callees.items[kept++] = site->callees.items[i];
	site->callees.count = kept;
}

struct memprof_profile *memprof_sum_finish(struct memprof_sum *sum)
{
	CLEANUP(table_free) struct table done = {0};
	for (uint32_t i = 0; i < sum->joined_sites.count; i++) {
		struct site_place place = sum->joined_sites.items[i];
		struct memprof_record *record = &sum->profile.records.items[place.record];
		if (table_intern(&done, site_key(place.record, place.site), i) == i)
			drop_repeated_callees(&record->call_sites.items[place.site]);
	}
	return &sum->profile;
}

void memprof_sum_free(struct memprof_sum *sum)
{
	memprof_free(&sum->profile);
	table_free(&sum->call_site_index);
	vector_free(&sum->indexed_sites);
	vector_free(&sum->joined_sites);
}
