#include "reader/correlate/correlate.h"

#include "base/buffer.h"
#include <inttypes.h>
#include <stdio.h>

bool probes_begin(struct probe_list *list, const struct elf_file *file, struct error *err)
{
	struct elf_section counters;
	if (!elf_file_section(file, "__llvm_prf_cnts", &counters))
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "it is not instrumented: it has no section __llvm_prf_cnts");
	list->counters_address = counters.address;
	list->counters_size = counters.size;
	return true;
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
		probes_add(list, probe, raw_pointer(module, record + fields->counters));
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
