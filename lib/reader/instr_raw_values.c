#include "reader/instr_raw_values.h"

#include "base/sort.h"

struct vtable {
	uint64_t name_ref, address, size;
};

struct translator {
	const struct raw_module *module;
	const struct raw_binary *binary;
	uint64_t first_address;
	VECTOR(struct sort_item) vtables; // By address.
	VECTOR(uint64_t *) calls;         // The values to translate.
};

static struct vtable vtable_at(const struct raw_module *module, size_t index)
{
	const uint8_t *bytes = raw_section(&module->vtables) + index * raw_vtable_size(module);
	return (struct vtable){load_u64(bytes, module->swap), raw_pointer(module, bytes + 8),
	                       load_u32(bytes + 8 + module->pointer_size, module->swap)};
}

static void sort_vtables(struct translator *translator)
{
	for (uint32_t i = 0; i < translator->module->num_vtables; i++) {
		struct vtable vtable = vtable_at(translator->module, i);
		if (vtable.address && vtable.size)
			*vector_push(&translator->vtables) = (struct sort_item){vtable.address, i};
	}
	sort_by_key(translator->vtables.items, translator->vtables.count);
}

static uint64_t vtable_holding(const struct translator *translator, uint64_t address)
{
	size_t low = 0, high = translator->vtables.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (translator->vtables.items[middle].key <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return 0;
	struct vtable vtable =
		vtable_at(translator->module, translator->vtables.items[low - 1].index);
	return address - vtable.address < vtable.size ? vtable.name_ref : 0;
}

static void note_addresses(struct translator *translator, const struct instr_extras *extras)
{
	const struct instr_site *calls = extras->sites;
	for (size_t site = 0; site < extras->num_sites[VALUE_CALL_TARGET]; site++)
		for (size_t i = 0; i < calls[site].count; i++)
			*vector_push(&translator->calls) = &calls[site].values[i].value;
	const struct instr_site *loads = extras->sites + instr_sites_before(extras, VALUE_VTABLE);
	for (size_t site = 0; site < extras->num_sites[VALUE_VTABLE]; site++)
		for (size_t i = 0; i < loads[site].count; i++)
			loads[site].values[i].value =
				vtable_holding(translator, loads[site].values[i].value);
}

// In passes over a block, so that the cache misses overlap.
static void translate_calls(const struct translator *translator, uint64_t *const *calls,
                            size_t count)
{
	const struct raw_module *module = translator->module;
	const struct table *table = &translator->binary->record_by_distance;
	for (size_t i = 0; i < count; i++)
		table_prefetch(table, raw_wrap(module, *calls[i] - translator->first_address));
	for (size_t i = 0; i < count; i++) {
		uint64_t distance = raw_wrap(module, *calls[i] - translator->first_address);
		*calls[i] = *calls[i] == raw_wrap(module, *calls[i]) ? table_get(table, distance)
		                                                     : TABLE_ABSENT;
	}
	for (size_t i = 0; i < count; i++)
		*calls[i] = *calls[i] == TABLE_ABSENT
		                    ? 0
		                    : translator->binary->layout.records[*calls[i]].name_ref;
}

static bool read_blocks(struct cursor *c, struct translator *translator, struct arena *arena,
                        struct instr_run *run)
{
	const struct raw_binary *binary = translator->binary;
	run->observations = ARENA_ARRAY(arena, struct instr_observation, binary->num_sited);
	for (const struct raw_sited *sited = binary->sited;
	     sited < binary->sited + binary->num_sited; sited++) {
		size_t offset = c->pos;
		struct instr_extras extras = {0};
		if (!instr_values_read(c, arena, &extras))
			return false;
		for (size_t kind = 0; kind < VALUE_KINDS; kind++)
			if (extras.num_sites[kind] != sited->num_sites[kind])
				return error_at_offset(
					c->err, offset,
					"a value block lacks the sites that its record declares");
		if (!extras.sites)
			continue;
		note_addresses(translator, &extras);
		run->observations[run->num_observations++] =
			(struct instr_observation){sited->record, extras.sites};
	}
	return true;
}

bool raw_values_read(struct cursor *c, const struct raw_module *module,
                     const struct raw_binary *binary, struct arena *arena, struct instr_run *run)
{
	const size_t block = 128;
	if (!binary->num_sited)
		return true;
	struct translator translator = {.module = module, .binary = binary};
	translator.first_address = raw_pointer(module, raw_record(module, binary->first_addressed) +
	                                                       module->fields.address);
	sort_vtables(&translator);
	bool ok = read_blocks(c, &translator, arena, run);
	for (size_t i = 0; ok && i < translator.calls.count; i += block)
		translate_calls(&translator, translator.calls.items + i,
		                MIN(block, translator.calls.count - i));
	vector_free(&translator.vtables);
	vector_free(&translator.calls);
	return ok;
}
