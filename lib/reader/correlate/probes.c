#include "reader/correlate/internal.h"

#include <inttypes.h>
#include <stdio.h>

const struct probe_sections *probe_sections_of(enum object_format format)
{
	static const struct probe_sections usual = {"__llvm_prf_cnts", "__llvm_prf_bits",
	                                            "__llvm_covdata",  "__llvm_covnames",
	                                            "__llvm_prf_data", "__llvm_prf_names"};
	static const struct probe_sections coff = {".lprfc", ".lprfb", ".lcovd",
	                                           ".lcovn", ".lprfd", ".lprfn"};
	return format == OBJECT_COFF ? &coff : &usual;
}

const struct object *probes_open(struct probe_list *list, struct object_file *file,
                                 const char *path, struct error *err)
{
	if (!object_file_open(file, path, OBJECT_ANY_ARCH, err))
		return NULL;
	const struct object *object = file->objects.items;
	if (file->objects.count != 1 || object->format == OBJECT_WASM || !object->is_linked) {
		error_set(err, ERROR_UNSUPPORTED,
		          "only a linked ELF, Mach-O or COFF binary can give the function records");
		return NULL;
	}
	const char *name = probe_sections_of(object->format)->counters;
	const struct object_section *counters = object_find_section(object, name, NULL);
	// On Windows, the runtime marks each end of the counters with a byte of its own.
	uint64_t mark = object->format == OBJECT_COFF;
	if (!counters || counters->size < 2 * mark) {
		error_set(err, ERROR_INCOMPATIBLE, "it is not instrumented: it has no section %s",
		          name);
		return NULL;
	}
	list->format = object->format;
	list->counters_address = counters->address + mark;
	list->counters_size = counters->size - 2 * mark;
	return object;
}

bool probes_describe(struct probe_list *list, const char *path, struct error *err)
{
	CLEANUP(object_file_close) struct object_file file = {0};
	return (probes_open(list, &file, path, err) && probes_from_dwarf(list, path, true, err)) ||
	       error_in_file(err, path);
}

void probes_skip(struct probe_list *list, const char *format, ...)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	va_list args;
	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	*vector_push(&list->skipped) = arena_copy_span(&list->arena, buffer_span(&text)).data;
}

struct instr_probe *probes_add(struct probe_list *list, struct instr_probe probe, uint64_t address)
{
	probe.offset = address - list->counters_address;
	if (address < list->counters_address || probe.offset >= list->counters_size) {
		char unnamed[48];
		snprintf(unnamed, sizeof unnamed, "the name with hash 0x%016" PRIx64,
		         probe.name_ref);
		struct span name = probe.name.size ? probe.name : span_of(unnamed);
		probes_skip(list,
		            "%.*s: left out, as its counters are not in the counter section; the "
		            "linker may have removed the function",
		            SPAN_ARG(name));
		return NULL;
	}
	uint32_t index = (uint32_t)list->probes.count;
	probe.is_repeat = table_intern(&list->offsets, probe.offset, index) != index;
	if (probe.name.size)
		probe.name = arena_copy_span(&list->arena, probe.name);
	*vector_push(&list->probes) = probe;
	return &list->probes.items[index];
}

// With chained fixups, Mach-O keeps other things in a pointer's upper half. The lower half is
// enough, as an image starts at a multiple of 4 GiB.
static uint64_t address_at(const struct probe_list *list, const struct raw_module *module,
                           const uint8_t *pointer)
{
	uint64_t address = raw_pointer(module, pointer);
	if (list->format != OBJECT_MACHO)
		return address;
	return list->counters_address >> 32 << 32 | (uint32_t)address;
}

void probes_from_records(struct probe_list *list, struct span records,
                         const struct raw_module *module)
{
	const struct raw_fields *fields = &module->fields;
	// The last record may lack its padding.
	for (size_t at = 0; at + fields->num_sites <= records.size; at += fields->size) {
		const uint8_t *record = (const uint8_t *)records.data + at;
		struct instr_probe probe = {
			.name_ref = load_u64(record, module->swap),
			.hash = load_u64(record + 8, module->swap),
			.num_counters = load_u32(record + fields->num_counters, module->swap),
		};
		if (module->version->has_bitmaps && at + fields->bitmap_size + 4 <= records.size) {
			probe.bitmap_address = address_at(list, module, record + fields->bitmap);
			probe.bitmap_size = load_u32(record + fields->bitmap_size, module->swap);
		}
		probes_add(list, probe, address_at(list, module, record + fields->counters));
	}
}

void probes_warn(const struct probe_list *list, const char *path, uint64_t limit,
                 const struct context *context)
{
	size_t count = list->skipped.count, shown = limit ? (size_t)MIN(limit, count) : count;
	for (size_t i = 0; i < shown; i++)
		context_warn(context, WARNING_GENERAL, path, "%s", list->skipped.items[i]);
	if (shown < count)
		context_warn(context, WARNING_GENERAL, path,
		             "%zu more functions were left out; "
		             "--max-debug-info-correlation-warnings=0 lists them",
		             count - shown);
}

void probes_free(struct probe_list *list)
{
	vector_free(&list->probes);
	vector_free(&list->skipped);
	table_free(&list->offsets);
	arena_free(&list->arena);
}
