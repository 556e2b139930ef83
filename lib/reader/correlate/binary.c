#include "reader/correlate/internal.h"

#include "reader/instr/instr.h"
#include <inttypes.h>

// The records in the layout of one raw version.
struct record_table {
	const struct raw_version *version;
	struct span bytes;
	size_t count;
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

static bool read_debug_info(struct correlated_binary *binary, struct elf_file *file,
                            struct error *err)
{
	if (!probes_from_dwarf(&binary->list, file, false, err))
		return false;
	CLEANUP(vector_free) span_list names = {0};
	for (size_t i = 0; i < binary->list.probes.count; i++)
		if (!binary->list.probes.items[i].is_repeat)
			*vector_push(&names) = binary->list.probes.items[i].name;
	put_names(&binary->names, &names);
	return true;
}

static bool take_section(const struct elf_file *file, const char *name, struct span *bytes,
                         struct error *err)
{
	struct elf_section section = {0};
	elf_file_section(file, name, &section);
	*bytes = section.bytes;
	return bytes->size ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "it has no section %s; give the unstripped binary, built with -mllvm "
	                 "-profile-correlate=binary",
	                 name);
}

static bool read_sections(struct correlated_binary *binary, const struct elf_file *file,
                          struct error *err)
{
	struct span records, packed_names;
	if (!probes_begin(&binary->list, file, err) ||
	    !take_section(file, "__llvm_covdata", &records, err) ||
	    !take_section(file, "__llvm_covnames", &packed_names, err))
		return false;
	binary->section_records = arena_copy_span(&binary->list.arena, records);
	// Unpacked here, so that damage is laid to the binary and not to a profile.
	CLEANUP(arena_free) struct arena scratch = {0};
	CLEANUP(vector_free) span_list names = {0};
	struct error damage = {0};
	if (!instr_name_list_read(cursor_over(packed_names, &damage), &scratch, &names))
		return error_set(err, damage.code, "section __llvm_covnames: %s", damage.cause);
	put_names(&binary->names, &names);
	return true;
}

bool correlated_binary_read(struct correlated_binary *binary, const char *path,
                            enum correlate_source source, struct error *err)
{
	CLEANUP(elf_file_close) struct elf_file file = {0};
	if (!elf_file_open(&file, path, err))
		return false;
	if (file.build_id.size)
		binary->build_id = arena_copy_span(&binary->list.arena, file.build_id);
	binary->pointer_size = file.is_64_bit ? 8 : 4;
	binary->big_endian = file.big_endian;
	bool ok = source == CORRELATE_DEBUG_INFO ? read_debug_info(binary, &file, err)
	                                         : read_sections(binary, &file, err);
	return ok || error_in_file(err, path);
}

static void put_record(uint8_t *record, size_t index, const struct instr_probe *probe,
                       const struct raw_module *module)
{
	const struct raw_fields *fields = &module->fields;
	uint64_t own_offset = module->version->relative_pointers ? index * fields->size : 0;
	store_u64(record, probe->name_ref, module->swap);
	store_u64(record + 8, probe->hash, module->swap);
	raw_store_pointer(module, record + fields->counters, probe->offset - own_offset);
	store_u32(record + fields->num_counters, probe->num_counters, module->swap);
}

static struct record_table lay_out(struct correlated_binary *binary,
                                   const struct raw_module *module)
{
	CLEANUP(probes_free)
	struct probe_list own = {.counters_address = binary->list.counters_address,
	                         .counters_size = binary->list.counters_size};
	// A binary has just one true version, so only the first reading is kept for its warnings.
	struct probe_list *list =
		binary->section_records.size && binary->tables.count ? &own : &binary->list;
	probes_from_records(list, binary->section_records, module);
	size_t size = module->fields.size, count = 0;
	uint8_t *bytes = arena_zeroed(&binary->list.arena, list->offsets.count, size);
	for (size_t i = 0; i < list->probes.count; i++) {
		if (list->probes.items[i].is_repeat)
			continue;
		put_record(bytes + count * size, count, &list->probes.items[i], module);
		count++;
	}
	return (struct record_table){module->version, {(const char *)bytes, count * size}, count};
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

bool correlated_binary_lend(struct correlated_binary *binary, struct raw_module *module,
                            struct error *err)
{
	if (module->pointer_size != binary->pointer_size ||
	    (module->swap != HOST_IS_BIG_ENDIAN) != binary->big_endian)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "it has another pointer size or byte order than the profile");
	if (cursor_left(&module->counters) != binary->list.counters_size)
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
	module->counters_delta = 0;
	module->uniform.size = module->uniform.pos; // No record says where they belong.
	return true;
}

void correlated_binary_free(struct correlated_binary *binary)
{
	probes_free(&binary->list);
	buffer_free(&binary->names);
	vector_free(&binary->tables);
}
