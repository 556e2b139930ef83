#include "writer/instr/instr.h"

#include "writer/instr/internal.h"

// Turns name hashes back into the addresses that the total's own records have.
struct addresser {
	const struct raw_total *total;
	struct table functions, vtables; // Their indexes, by name hash.
};

static void index_functions(const struct raw_module *module, struct table *functions)
{
	for (uint32_t i = 0; i < module->num_records; i++)
		if (raw_function_address(module, i))
			table_intern(functions, load_u64(raw_record(module, i), module->swap), i);
}

static uint64_t address_of(const struct addresser *addresser, enum instr_value_kind kind,
                           uint64_t name_ref)
{
	const struct raw_module *module = &addresser->total->module;
	uint32_t index = table_get(
		kind == VALUE_VTABLE ? &addresser->vtables : &addresser->functions, name_ref);
	if (!name_ref || index == TABLE_ABSENT)
		return 0;
	if (kind == VALUE_CALL_TARGET)
		return raw_function_address(module, index);
	uint32_t distance = table_get(&addresser->total->vtable_distances, name_ref);
	struct raw_vtable vtable = raw_vtable_at(module, index);
	return vtable.address + (distance < vtable.size ? distance : 0);
}

static struct instr_extras with_addresses(const struct addresser *addresser,
                                          struct instr_extras extras, struct arena *arena)
{
	struct instr_site *site = extras.sites = arena_copy(
		arena, extras.sites, instr_sites_before(&extras, VALUE_KINDS), sizeof *site);
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++) {
		for (size_t left = extras.num_sites[kind]; left; left--, site++) {
			if (kind == VALUE_MEMOP_SIZE)
				continue;
			site->values =
				arena_copy(arena, site->values, site->count, sizeof *site->values);
			for (size_t i = 0; i < site->count; i++)
				site->values[i].value =
					address_of(addresser, kind, site->values[i].value);
		}
	}
	return extras;
}

static void put_value_blocks(const struct raw_total *total, struct output *out)
{
	CLEANUP(arena_free) struct arena arena = {0};
	CLEANUP(buffer_free)
	struct buffer blocks = {.big_endian = total->module.swap != HOST_IS_BIG_ENDIAN};
	struct addresser addresser = {total};
	index_functions(&total->module, &addresser.functions);
	raw_index_vtables(&total->module, &addresser.vtables);
	for (size_t i = 0; i < total->num_sited; i++) {
		struct instr_extras extras =
			with_addresses(&addresser, total->sited[i].extras, &arena);
		instr_values_put(&blocks, &extras, VALUE_KINDS);
	}
	output_write(out, buffer_span(&blocks));
	table_free(&addresser.functions);
	table_free(&addresser.vtables);
}

void instr_raw_write(const struct raw_total *totals, size_t count, struct output *out)
{
	for (const struct raw_total *total = totals; total < totals + count; total++) {
		// LLVM wants each header aligned, which a version 7 profile can upset.
		buffer_put_repeated(&out->pending, 0, padding_to_8(output_position(out)));
		output_write(out, (struct span){(const char *)total->bytes, total->size});
		if (total->num_sited)
			put_value_blocks(total, out);
	}
}
