#include "merge/instr/instr.h"

#include "algo/counts.h"
#include "base/buffer.h"
#include "merge/instr/internal.h"

struct raw_total_state {
	struct fingerprint identity;
	uint64_t ceiling; // No counter of a record exceeds it.
};

// All that the records say, less the addresses. Unlike the reader's fingerprint, it holds even
// where a function's address leads into another library, which moves from run to run.
static struct fingerprint fingerprint_records(const struct raw_module *module)
{
	const struct raw_fields *fields = &module->fields;
	CLEANUP(buffer_free) struct buffer facts = {0};
	for (size_t i = 0; i < module->num_records; i++) {
		const uint8_t *record = raw_record(module, i);
		uint64_t counters = raw_pointer(module, record + fields->counters);
		buffer_put(&facts, record, fields->counters);
		buffer_put_u64(&facts, raw_wrap(module, counters - module->counters_delta));
		buffer_put(&facts, record + fields->num_counters,
		           4 + 2 * (size_t)module->version->value_kinds);
		if (!module->version->has_bitmaps || !load_u32(record + fields->bitmap_size, false))
			continue;
		uint64_t bitmap = raw_pointer(module, record + fields->bitmap);
		buffer_put_u64(&facts, raw_wrap(module, bitmap - module->bitmap_delta));
		buffer_put(&facts, record + fields->bitmap_size, 4);
	}
	return fingerprint_of(facts.data, facts.size, 0);
}

// The runs of a known binary have the same records, so those are hashed once.
static struct fingerprint shape_of(struct raw_sum *sum, const struct raw_profile *profile)
{
	if (!profile->part->binary_id)
		return fingerprint_records(&profile->module);
	uint32_t index = table_intern(&sum->shape_by_binary, profile->part->binary_id,
	                              (uint32_t)sum->shapes.count);
	if (index == sum->shapes.count)
		*vector_push(&sum->shapes) = fingerprint_records(&profile->module);
	return sum->shapes.items[index];
}

static struct fingerprint identify(struct raw_sum *sum, const struct raw_profile *profile)
{
	const struct raw_module *module = &profile->module;
	struct fingerprint shape = shape_of(sum, profile);
	struct fingerprint ids =
		fingerprint_of(raw_section(&module->ids), cursor_left(&module->ids), 0);
	struct fingerprint sizes = raw_sizes_fingerprint(module);
	const uint64_t facts[] = {
		shape.low,
		shape.high,
		ids.low,
		ids.high,
		sizes.low,
		sizes.high,
		module->num_vtables,
		cursor_left(&module->vtable_names),
	};
	return fingerprint_of(facts, sizeof facts, 0);
}

static uint32_t find_total(const struct raw_sum *sum, struct fingerprint identity)
{
	struct table_probe probe = table_probe(&sum->by_shape, identity.low);
	uint32_t index;
	while ((index = table_next(&probe)) != TABLE_ABSENT &&
	       sum->states.items[index].identity.high != identity.high)
		;
	return index;
}

static void copy_template(struct raw_total *total, const struct raw_module *from,
                          struct arena *arena)
{
	const struct cursor *last = &from->vtable_names;
	total->size = last->size + padding_to_8(cursor_left(last)) - from->begin;
	total->bytes = arena_copy(arena, last->data + from->begin, total->size, 1);
	struct raw_module *module = &total->module;
	*module = *from;
	module->begin = 0;
	struct cursor *sections[] = {&module->ids,     &module->records,     &module->counters,
	                             &module->bitmap,  &module->uniform,     &module->names,
	                             &module->vtables, &module->vtable_names};
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		*sections[i] = (struct cursor){total->bytes, sections[i]->size - from->begin,
		                               sections[i]->pos - from->begin, from->swap};
	memset(raw_section(&module->counters), module->flags & INSTR_BYTE_COVERAGE ? 0xff : 0,
	       cursor_left(&module->counters));
	memset(raw_section(&module->uniform), 0, cursor_left(&module->uniform));
}

static void list_site_owners(struct raw_total *total, const struct instr_part *part,
                             struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = {0};
	struct instr_part listed = *part;
	instr_part_list(&listed, &scratch);
	VECTOR(struct raw_sites) sited = {0};
	for (uint32_t i = 0; i < part->num_records; i++) {
		const struct instr_extras *extras = listed.records[i].extras;
		size_t count = extras ? instr_sites_before(extras, VALUE_KINDS) : 0;
		if (!count)
			continue;
		struct raw_sites *own = vector_push(&sited);
		*own = (struct raw_sites){i, {ARENA_ZEROED(arena, struct instr_site, count)}};
		memcpy(own->extras.num_sites, extras->num_sites, sizeof extras->num_sites);
	}
	ARENA_TAKE(arena, &sited, &total->sited, &total->num_sited);
}

static void add_cells(const struct cursor *sums, const struct cursor *cells, uint64_t weight,
                      bool *overflowed)
{
	uint8_t *to = raw_section(sums);
	const uint8_t *from = raw_section(cells);
	for (size_t at = 0; at < cursor_left(sums); at += 8) {
		uint64_t sum = saturating_add(load_u64(to + at, sums->swap),
		                              load_u64(from + at, sums->swap), weight,
		                              INSTR_LARGEST_COUNT, overflowed);
		store_u64(to + at, sum, sums->swap);
	}
}

static void add_counters(const struct raw_module *total, struct raw_total_state *state,
                         const struct raw_profile *profile, uint64_t weight, bool *overflowed)
{
	uint8_t *sums = raw_section(&total->counters);
	const uint8_t *cells = raw_section(&profile->module.counters);
	if (total->flags & INSTR_BYTE_COVERAGE) {
		for (size_t i = 0; i < total->num_cells; i++)
			sums[i] &= cells[i];
		return;
	}
	bool may_overflow = false;
	// The reader bounds only the counters that a record owns.
	uint64_t ceiling = total->num_records ? profile->part->ceiling : INSTR_LARGEST_COUNT;
	state->ceiling = saturating_add(state->ceiling, ceiling, weight, INSTR_LARGEST_COUNT - 1,
	                                &may_overflow);
	if (may_overflow || total->swap || total->counters.pos % 8)
		add_cells(&total->counters, &profile->module.counters, weight, overflowed);
	else
		counts_add((uint64_t *)sums, (const unaligned_u64 *)cells, total->num_cells,
		           weight);
}

// NULL if the record's sites are all empty. Records must be asked for in ascending order.
static const struct instr_site *sites_of(const struct instr_part *part, uint32_t record,
                                         size_t *next_detail)
{
	while (*next_detail < part->num_details && part->details[*next_detail].position < record)
		++*next_detail;
	bool has_detail =
		*next_detail < part->num_details && part->details[*next_detail].position == record;
	return has_detail ? part->details[*next_detail].extras.sites : NULL;
}

static void add_values(struct raw_total *total, const struct raw_profile *profile, uint64_t weight,
                       bool is_first, struct arena *arena, bool *overflowed)
{
	size_t next_detail = 0;
	for (struct raw_sites *own = total->sited; own < total->sited + total->num_sited; own++) {
		const struct instr_site *from = sites_of(profile->part, own->record, &next_detail);
		struct instr_site *sites = own->extras.sites;
		for (size_t i = 0; i < instr_sites_before(&own->extras, VALUE_KINDS); i++) {
			struct instr_site site = from ? from[i] : (struct instr_site){0};
			if (is_first) {
				sites[i] = site;
				sites[i].values = arena_copy(arena, site.values, site.count,
				                             sizeof *site.values);
				instr_site_adopt(&sites[i], weight, overflowed);
			} else {
				instr_site_add(&sites[i], site, weight, weight, arena, overflowed);
			}
		}
	}
	for (size_t i = 0; i < profile->num_sightings; i++)
		table_intern(&total->vtable_distances, profile->sightings[i].name_ref,
		             (uint32_t)profile->sightings[i].distance);
}

bool raw_sum_add(struct raw_sum *sum, const struct raw_profile *profile, uint64_t weight)
{
	struct fingerprint identity = identify(sum, profile);
	uint32_t index = find_total(sum, identity);
	bool is_first = index == TABLE_ABSENT, overflowed = false;
	if (is_first) {
		index = (uint32_t)sum->totals.count;
		table_add(&sum->by_shape, identity.low, index);
		*vector_push(&sum->states) = (struct raw_total_state){identity};
		*vector_push(&sum->totals) = (struct raw_total){0};
		copy_template(&sum->totals.items[index], &profile->module, &sum->arena);
		list_site_owners(&sum->totals.items[index], profile->part, &sum->arena);
	}
	struct raw_total *total = &sum->totals.items[index];
	add_counters(&total->module, &sum->states.items[index], profile, weight, &overflowed);
	add_cells(&total->module.uniform, &profile->module.uniform, weight, &overflowed);
	uint8_t *bitmap = raw_section(&total->module.bitmap);
	const uint8_t *more = raw_section(&profile->module.bitmap);
	for (size_t i = 0, size = cursor_left(&total->module.bitmap); i < size; i++)
		bitmap[i] |= more[i];
	add_values(total, profile, weight, is_first, &sum->arena, &overflowed);
	return overflowed;
}

static bool has_excessive_counter(const struct raw_module *module)
{
	const uint8_t *cells = raw_section(&module->counters);
	for (size_t i = 0; i < module->num_cells; i++)
		if (load_u64(cells + 8 * i, module->swap) > RAW_COUNTER_LIMIT)
			return true;
	return false;
}

static bool are_alike(const struct raw_module *a, const struct raw_module *b)
{
	return a->version == b->version && a->pointer_size == b->pointer_size &&
	       a->swap == b->swap && !((a->flags ^ b->flags) & ~INSTR_CORRELATED);
}

void raw_sum_check(const struct raw_sum *sum, const struct context *context)
{
	bool is_excessive = false, is_mixed = false;
	for (size_t i = 0; i < sum->totals.count; i++) {
		const struct raw_module *module = &sum->totals.items[i].module;
		is_excessive |= sum->states.items[i].ceiling > RAW_COUNTER_LIMIT &&
		                has_excessive_counter(module);
		is_mixed |= !are_alike(module, &sum->totals.items[0].module);
	}
	if (is_excessive)
		context_warn(context, WARNING_GENERAL, NULL,
		             "a counter is above 2^56, so readers will take the raw output for "
		             "damaged; merge without --raw");
	if (is_mixed)
		context_warn(context, WARNING_GENERAL, NULL,
		             "the inputs differ in version, target or sort of instrumentation; "
		             "llvm-profdata may refuse the raw output, and the flags of the first "
		             "will stand for all");
}

void raw_sum_free(struct raw_sum *sum)
{
	for (size_t i = 0; i < sum->totals.count; i++)
		table_free(&sum->totals.items[i].vtable_distances);
	vector_free(&sum->totals);
	vector_free(&sum->states);
	vector_free(&sum->shapes);
	table_free(&sum->by_shape);
	table_free(&sum->shape_by_binary);
	arena_free(&sum->arena);
}
