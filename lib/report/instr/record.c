#include "report/instr/internal.h"

#include <inttypes.h>

// In the order in which they are printed.
static const struct kind_words {
	enum instr_value_kind kind;
	const char *site_count, *results, *statistics;
} kinds[VALUE_KINDS] = {
	{VALUE_CALL_TARGET, "Indirect Call Site Count", "Indirect Target Results",
         "indirect call sites"},
	{VALUE_VTABLE, "Number of instrumented vtables", "VTable Results", "vtable"},
	{VALUE_MEMOP_SIZE, "Number of Memory Intrinsics Calls", "Memory Intrinsic Size Results",
         "memory intrinsic calls sizes"},
};

static void count_sites(struct site_statistics *statistics, size_t size, uint64_t sites)
{
	statistics->sites += sites;
	if (!size)
		return;
	statistics->sites_with_values += sites;
	statistics->values += sites * size;
	while (statistics->sites_by_size.count < size)
		*vector_push(&statistics->sites_by_size) = 0;
	statistics->sites_by_size.items[size - 1] += sites;
}

static void put_site(struct record_printer *printer, enum instr_value_kind kind, size_t index,
                     struct instr_site site)
{
	struct buffer *out = &printer->text;
	count_sites(&printer->statistics[kind], site.count, 1);
	uint64_t sum = 0;
	for (size_t i = 0; i < site.count; i++)
		sum += site.values[i].count;
	for (size_t i = 0; i < site.count; i++) {
		struct instr_value value = site.values[i];
		buffer_printf(out, "\t[ %2zu, ", index);
		if (kind == VALUE_MEMOP_SIZE)
			buffer_printf(out, "%4" PRIu64, value.value);
		else
			buffer_put_span(out, instr_names_find(printer->names, value.value));
		buffer_printf(out, ", %10" PRIu64 " ] (%.2f%%)\n", value.count,
		              (double)value.count * 100.0 / (double)MAX(sum, 1));
	}
}

static bool shows_kind(const struct record_printer *printer, const struct instr_record *record,
                       enum instr_value_kind kind)
{
	return printer->options->value_kinds[kind] &&
	       (kind != VALUE_MEMOP_SIZE || instr_num_sites(record, kind));
}

static void put_counts(struct buffer *out, const struct instr_record *record, size_t first)
{
	buffer_put_string(out, "    Block counts: [");
	for (size_t i = first; i < record->num_counters; i++) {
		if (i > first)
			buffer_put_string(out, ", ");
		buffer_put_decimal(out, record->counters[i]);
	}
	buffer_put_string(out, "]\n");
}

void record_printer_put(struct record_printer *printer, const struct instr_record *record)
{
	struct buffer *out = &printer->text;
	buffer_put_string(out, "  ");
	buffer_put_span(out, instr_name(record));
	buffer_printf(out, ":\n    Hash: 0x%016" PRIx64 "\n    Counters: %" PRIu32, record->hash,
	              record->num_counters);
	if (instr_has_pseudo_count(record)) {
		buffer_put_string(out, record->counters[0] == INSTR_PSEUDO_HOT
		                               ? "    <PseudoHot>\n"
		                               : "    <PseudoWarm>\n");
		return;
	}
	buffer_put_char(out, '\n');
	if (!printer->is_ir)
		buffer_printf(out, "    Function count: %" PRIu64 "\n",
		              (uint64_t)record->counters[0]);
	for (const struct kind_words *words = kinds; words < kinds + VALUE_KINDS; words++)
		if (shows_kind(printer, record, words->kind))
			buffer_printf(out, "    %s: %" PRIu32 "\n", words->site_count,
			              instr_num_sites(record, words->kind));
	if (printer->options->counts)
		put_counts(out, record, !printer->is_ir);
	for (const struct kind_words *words = kinds; words < kinds + VALUE_KINDS; words++) {
		if (!shows_kind(printer, record, words->kind))
			continue;
		buffer_printf(out, "    %s:\n", words->results);
		for (size_t i = 0; i < instr_num_sites(record, words->kind); i++)
			put_site(printer, words->kind, i, instr_site_at(record, words->kind, i));
	}
}

void record_printer_join_statistics(struct record_printer *printer,
                                    const struct record_printer *other)
{
	for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
		const struct site_statistics *from = &other->statistics[kind];
		count_sites(&printer->statistics[kind], 0, from->sites - from->sites_with_values);
		for (size_t i = 0; i < from->sites_by_size.count; i++)
			count_sites(&printer->statistics[kind], i + 1,
			            from->sites_by_size.items[i]);
	}
}

void record_printer_put_statistics(const struct record_printer *printer, struct buffer *out)
{
	for (const struct kind_words *words = kinds; words < kinds + VALUE_KINDS; words++) {
		const struct site_statistics *statistics = &printer->statistics[words->kind];
		if (!printer->options->value_kinds[words->kind])
			continue;
		buffer_printf(out,
		              "Statistics for %s profile:\n  Total number of sites: %" PRIu64 "\n"
		              "  Total number of sites with values: %" PRIu64 "\n"
		              "  Total number of profiled values: %" PRIu64 "\n"
		              "  Value sites histogram:\n\tNumTargets, SiteCount\n",
		              words->statistics, statistics->sites, statistics->sites_with_values,
		              statistics->values);
		for (size_t i = 0; i < statistics->sites_by_size.count; i++)
			if (statistics->sites_by_size.items[i])
				buffer_printf(out, "\t%zu, %" PRIu64 "\n", i + 1,
				              statistics->sites_by_size.items[i]);
	}
}

void record_printer_free(struct record_printer *printer)
{
	buffer_free(&printer->text);
	for (size_t kind = 0; kind < VALUE_KINDS; kind++)
		vector_free(&printer->statistics[kind].sites_by_size);
}
