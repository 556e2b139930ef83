#include "reader/correlate/internal.h"

#include "reader/instr/instr.h"
#include <inttypes.h>

// The records in the layout of one raw version.
struct record_table {
	const struct raw_version *version;
	struct span bytes;
	size_t count;
	size_t lead; // The padding before the first counter, which only Windows has.
	bool has_bitmaps;
	size_t *unclaimed; // The offsets of the counter bytes that belong to no record.
	size_t num_unclaimed;
};

// One literal chunk.
static void put_names(struct buffer *out, const span_list *names)
{
	uint64_t size = 0;
	for (size_t i = 0; i < names->count; i++)
		size += names->items[i].size + (i > 0);
	buffer_put_uleb(out, size);
	buffer_put_uleb(out, 0);
	for (size_t i = 0; i < names->count; i++) {
		if (i)
			buffer_put_char(out, '\1');
		buffer_put_span(out, names->items[i]);
	}
}

static bool read_debug_info(struct correlated_binary *binary, struct error *err)
{
	if (!probes_from_dwarf(&binary->list, binary->path, false, err))
		return false;
	CLEANUP(vector_free) span_list names = {0};
	for (size_t i = 0; i < binary->list.probes.count; i++)
		if (!binary->list.probes.items[i].is_repeat)
			*vector_push(&names) = binary->list.probes.items[i].name;
	put_names(&binary->names, &names);
	return true;
}

static bool take_section(const struct object *object, const char *name, struct span *bytes,
                         struct error *err)
{
	const struct object_section *section = object_find_section(object, name, NULL);
	*bytes = section ? section->bytes : (struct span){0};
	return bytes->size ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "it has no section %s; give the unstripped binary, built with -mllvm "
	                 "-profile-correlate=binary",
	                 name);
}

static bool read_sections(struct correlated_binary *binary, const struct object *object,
                          struct error *err)
{
	const struct probe_sections *sections = probe_sections_of(object->format);
	struct span records, packed_names;
	if (!take_section(object, sections->records, &records, err) ||
	    !take_section(object, sections->names, &packed_names, err))
		return false;
	binary->section_records = arena_copy_span(&binary->list.arena, records);
	// Unpacked here, so that damage is laid to the binary and not to a profile.
	CLEANUP(arena_free) struct arena scratch = {0};
	CLEANUP(vector_free) span_list names = {0};
	struct error damage = {0};
	if (!instr_name_list_read(cursor_over(packed_names, &damage), &scratch, &names))
		return error_set(err, damage.code, "section %s: %s", sections->names, damage.cause);
	put_names(&binary->names, &names);
	return true;
}

void correlated_binary_read(struct correlated_binary *binary,
                            const struct correlate_options *options)
{
	CLEANUP(object_file_close) struct object_file file = {0};
	const struct object *object = probes_open(&binary->list, &file, binary->path, &binary->err);
	if (!object)
		return;
	binary->build_id = arena_copy_span(&binary->list.arena, object->build_id);
	binary->pointer_size = object->is_64_bit ? 8 : 4;
	binary->big_endian = object->big_endian;
	const struct object_section *bitmaps =
		object_find_section(object, probe_sections_of(object->format)->bitmaps, NULL);
	binary->has_bitmaps = (bitmaps || object->format == OBJECT_COFF) && !options->drops_bitmaps;
	binary->bitmaps_address = bitmaps ? bitmaps->address : 0;
	if (options->source == CORRELATE_DEBUG_INFO)
		read_debug_info(binary, &binary->err);
	else
		read_sections(binary, object, &binary->err);
}

static void put_record(const struct correlated_binary *binary, uint8_t *record, size_t index,
                       const struct instr_probe *probe, const struct raw_module *module)
{
	const struct raw_fields *fields = &module->fields;
	uint64_t own_offset = module->version->relative_pointers ? index * fields->size : 0;
	store_u64(record, probe->name_ref, module->swap);
	store_u64(record + 8, probe->hash, module->swap);
	raw_store_pointer(module, record + fields->counters, probe->offset - own_offset);
	store_u32(record + fields->num_counters, probe->num_counters, module->swap);
	if (!binary->has_bitmaps || !probe->bitmap_size)
		return;
	raw_store_pointer(module, record + fields->bitmap,
	                  probe->bitmap_address - binary->bitmaps_address - own_offset);
	store_u32(record + fields->bitmap_size, probe->bitmap_size, module->swap);
}

// Code that was built without the records, as without -g, still has counters.
static void list_unclaimed(struct record_table *table, const struct probe_list *list,
                           size_t cell_size, struct arena *arena)
{
	size_t size = (size_t)list->counters_size; // The profile has as many.
	CLEANUP(memory_release) uint64_t *ends = memory_zeroed(size / cell_size + 1, sizeof *ends);
	for (size_t i = 0; i < list->probes.count; i++) {
		const struct instr_probe *probe = &list->probes.items[i];
		if (!probe->is_repeat)
			ends[probe->offset / cell_size] =
				probe->offset + (uint64_t)probe->num_counters * cell_size;
	}
	VECTOR(size_t) unclaimed = {0};
	uint64_t claimed_to = 0;
	for (size_t at = 0; at < size; at++) {
		claimed_to = MAX(claimed_to, ends[at / cell_size]);
		if (at >= claimed_to)
			*vector_push(&unclaimed) = at;
	}
	ARENA_TAKE(arena, &unclaimed, &table->unclaimed, &table->num_unclaimed);
}

// The bitmaps start at the lowest one, provided that the records account for all of the profile's.
static bool find_bitmaps(const struct probe_list *list, const struct raw_module *module,
                         uint64_t *start)
{
	uint64_t end = 0;
	*start = UINT64_MAX;
	for (size_t i = 0; i < list->probes.count; i++) {
		const struct instr_probe *probe = &list->probes.items[i];
		if (probe->bitmap_size) {
			*start = MIN(*start, probe->bitmap_address);
			end = MAX(end, probe->bitmap_address + probe->bitmap_size);
		}
	}
	return end && end - *start == cursor_left(&module->bitmap);
}

static size_t cell_size_of(const struct raw_module *module)
{
	return module->flags & INSTR_BYTE_COVERAGE ? 1 : 8;
}

static struct record_table lay_out(struct correlated_binary *binary,
                                   const struct raw_module *module)
{
	CLEANUP(probes_free)
	struct probe_list own = {.format = binary->list.format,
	                         .counters_address = binary->list.counters_address,
	                         .counters_size = binary->list.counters_size};
	// A binary has just one true version, so only the first reading is kept for its warnings.
	struct probe_list *list =
		binary->section_records.size && binary->tables.count ? &own : &binary->list;
	probes_from_records(list, binary->section_records, module);
	if (binary->has_bitmaps && !binary->bitmaps_address)
		binary->has_bitmaps = find_bitmaps(list, module, &binary->bitmaps_address);
	struct record_table table = {module->version};
	size_t size = module->fields.size;
	uint8_t *bytes = arena_zeroed(&binary->list.arena, list->offsets.count, size);
	for (size_t i = 0; i < list->probes.count; i++) {
		const struct instr_probe *probe = &list->probes.items[i];
		if (probe->is_repeat)
			continue;
		if (list->format == OBJECT_COFF && !table.count)
			table.lead = probe->offset % cell_size_of(module);
		struct instr_probe moved = *probe;
		moved.offset -= table.lead;
		put_record(binary, bytes + table.count * size, table.count, &moved, module);
		table.has_bitmaps |= binary->has_bitmaps && probe->bitmap_size;
		table.count++;
	}
	table.bytes = (struct span){(const char *)bytes, table.count * size};
	list_unclaimed(&table, list, cell_size_of(module), &binary->list.arena);
	return table;
}

static struct record_table table_for(struct correlated_binary *binary,
                                     const struct raw_module *module)
{
	for (size_t i = 0; i < binary->tables.count; i++)
		if (binary->tables.items[i].version == module->version)
			return binary->tables.items[i];
	struct record_table table = lay_out(binary, module);
	*vector_push(&binary->tables) = table;
	return table;
}

static bool has_unclaimed_counts(const struct record_table *table, const struct raw_module *module)
{
	bool are_bytes = module->flags & INSTR_BYTE_COVERAGE;
	if (are_bytes &&
	    module->flags & INSTR_TEMPORAL) // Their padding looks like blocks that ran.
		return false;
	for (size_t i = 0; i < table->num_unclaimed; i++)
		if (raw_section(&module->counters)[table->unclaimed[i]] != (are_bytes ? 0xff : 0))
			return true;
	return false;
}

static void drop_section(struct raw_module *module, struct cursor *section, const char *name)
{
	if (cursor_left(section))
		module->unclaimed = name;
	section->size = section->pos;
}

bool correlated_binary_lend(struct correlated_binary *binary, struct raw_module *module,
                            struct error *err)
{
	if (module->pointer_size != binary->pointer_size ||
	    (module->swap != HOST_IS_BIG_ENDIAN) != binary->big_endian)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "it has another pointer size or byte order than the profile");
	// On Windows, the counters follow some padding, and the profile rounds their size up.
	if (cursor_left(&module->counters) - binary->list.counters_size >= cell_size_of(module))
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "it has %" PRIu64 " bytes of counters, but the profile has %zu",
		                 binary->list.counters_size, cursor_left(&module->counters));
	struct record_table table = table_for(binary, module);
	if (!table.count)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "none of its function records points at its counters");
	struct error *profile_err = module->records.err;
	module->records = cursor_over(table.bytes, profile_err);
	module->names = cursor_over(buffer_span(&binary->names), profile_err);
	module->records.swap = module->swap;
	module->num_records = table.count;
	module->counters_delta = module->bitmap_delta = 0;
	drop_section(module, &module->uniform, "uniform counters");
	if (!table.has_bitmaps)
		drop_section(module, &module->bitmap, "MC/DC bitmaps");
	if (has_unclaimed_counts(&table, module))
		module->unclaimed = "counts";
	raw_skip_counter_padding(module, table.lead);
	return true;
}

void correlated_binary_free(struct correlated_binary *binary)
{
	probes_free(&binary->list);
	buffer_free(&binary->names);
	vector_free(&binary->tables);
}
