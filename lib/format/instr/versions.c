#include "format/instr/instr.h"

#define SINCE_7 .has_padding = true, .ids_size_first = true
#define SINCE_8 SINCE_7, .ids_are_padded = true, .relative_pointers = true
#define SINCE_9 SINCE_8, .has_bitmaps = true

static const struct raw_version snapshot_7 = {
	7, 2, 7, "snapshots of LLVM 14", SINCE_7, .relative_pointers = true};

static const struct raw_version versions[] = {
	{4, 2, 5, "LLVM 6 to 9"},
	{5, 2, 5, "LLVM 10 to 12", .has_padding = true, .entry_first_needs_7 = true},
	{6, 2, 7, "pre-releases of LLVM 13", .has_padding = true, .ids_size_last = true},
	{7, 2, 7, "LLVM 13", SINCE_7, .relative_variant = &snapshot_7},
	{8, 2, 7, "LLVM 14 to 17", SINCE_8, .temporal_needs_10 = true},
	{9, 2, 11, "LLVM 18", SINCE_9, .old_bitmaps = true},
	{10, 3, 12, "LLVM 19 to 22", SINCE_9, .has_vtables = true, .needs_hash_survey = true},
	{11, 3, 13, "LLVM 23", SINCE_9, .has_vtables = true, .has_uniform = true},
};

uint32_t raw_oldest_version(void)
{
	return versions[0].number;
}

uint32_t raw_newest_version(void)
{
	return versions[COUNT_OF(versions) - 1].number;
}

const struct raw_version *raw_version(uint64_t number)
{
	bool known = number >= raw_oldest_version() && number <= raw_newest_version();
	return known ? &versions[number - raw_oldest_version()] : NULL;
}

struct raw_fields raw_fields(const struct raw_version *version, size_t pointer_size)
{
	struct raw_fields fields = {.counters = 16};
	fields.uniform = fields.counters + pointer_size;
	fields.bitmap = fields.uniform + (version->has_uniform ? pointer_size : 0);
	fields.address = fields.bitmap + (version->has_bitmaps ? pointer_size : 0);
	fields.values = fields.address + pointer_size;
	fields.num_counters = fields.values + pointer_size;
	fields.num_sites = fields.num_counters + 4;
	fields.bitmap_size = fields.num_sites + 4 * divide_up(version->value_kinds, 2);
	fields.size = fields.bitmap_size + (version->has_bitmaps ? 4 : 0);
	fields.size += padding_to_8(fields.size);
	return fields;
}

struct fingerprint raw_sizes_fingerprint(const struct raw_module *module)
{
	const uint64_t facts[] = {
		module->version->number,
		module->flags,
		module->swap,
		module->pointer_size,
		module->num_records,
		module->num_cells,
		cursor_left(&module->bitmap),
		cursor_left(&module->uniform),
		cursor_left(&module->names),
	};
	return fingerprint_of(facts, sizeof facts, 0);
}

struct raw_vtable raw_vtable_at(const struct raw_module *module, size_t index)
{
	const uint8_t *bytes = raw_section(&module->vtables) + index * raw_vtable_size(module);
	return (struct raw_vtable){load_u64(bytes, module->swap), raw_pointer(module, bytes + 8),
	                           load_u32(bytes + 8 + module->pointer_size, module->swap)};
}

void raw_index_vtables(const struct raw_module *module, struct table *vtables)
{
	for (uint32_t i = 0; i < module->num_vtables; i++) {
		struct raw_vtable vtable = raw_vtable_at(module, i);
		if (vtable.address && vtable.size)
			table_intern(vtables, vtable.name_ref, i);
	}
}

#define INDEXED(n, by)                         \
	{                                      \
		.number = (n),                 \
		.producers = (by),             \
		.has_record_lists = (n) >= 2,  \
		.has_values = (n) >= 3,        \
		.has_summary = (n) >= 4,       \
		.has_memprof = (n) >= 8,       \
		.has_binary_ids = (n) >= 9,    \
		.has_traces = (n) >= 10,       \
		.has_bitmaps = (n) >= 11,      \
		.has_vtable_names = (n) >= 12, \
		.packs_bitmaps = (n) >= 14,    \
	}

static const struct indexed_version indexed_versions[INDEXED_NEWEST] = {
	INDEXED(1, "LLVM before 9"), INDEXED(2, "LLVM before 9"), INDEXED(3, "LLVM before 9"),
	INDEXED(4, "LLVM before 9"), INDEXED(5, "LLVM 9 and 10"), INDEXED(6, "LLVM 11"),
	INDEXED(7, "LLVM 12 to 14"), INDEXED(8, "LLVM 15"),       INDEXED(9, "LLVM 16"),
	INDEXED(10, "LLVM 17"),      INDEXED(11, "LLVM 18"),      INDEXED(12, "LLVM 19 to 21"),
	INDEXED(13, "LLVM 22"),      INDEXED(14, "LLVM 23"),
};

const struct indexed_version *indexed_version(uint64_t number)
{
	return number >= 1 && number <= INDEXED_NEWEST ? &indexed_versions[number - 1] : NULL;
}

size_t indexed_header_size(const struct indexed_version *version)
{
	return 8 * (size_t)(5 + version->has_memprof + version->has_binary_ids +
	                    version->has_traces + version->has_vtable_names);
}

const uint64_t indexed_zeros[INDEXED_ZEROS] = {0};
