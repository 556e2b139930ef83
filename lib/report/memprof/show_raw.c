#include "format/memprof/memprof.h"
#include "io/text.h"
#include "report/memprof/memprof.h"
#include <inttypes.h>

static void put_counts(const struct memprof_file *file, struct buffer *out)
{
	size_t sites = 0, functions = 0;
	for (size_t i = 0; i < file->profile.records.count; i++) {
		sites += file->profile.records.items[i].alloc_sites.count;
		functions += file->profile.records.items[i].alloc_sites.count != 0;
	}
	buffer_printf(out,
	              "  Summary:\n    Version: %" PRIu32 "\n    NumSegments: %zu\n"
	              "    NumMibInfo: %zu\n    NumAllocFunctions: %zu\n    NumStackOffsets: %zu\n",
	              file->version, file->num_segments, sites, functions, file->num_stacks);
}

static void put_segment(const struct memprof_segment *segment, struct buffer *out)
{
	buffer_put_string(out, "  -\n    BuildId: ");
	buffer_put_hex(out, segment->build_id);
	buffer_printf(out,
	              "%s\n    Start: 0x%" PRIX64 "\n    End: 0x%" PRIX64 "\n    Offset: 0x%" PRIX64
	              "\n",
	              segment->build_id.size ? "" : "<None>", segment->start, segment->end,
	              segment->bias);
}

static void put_number(struct buffer *out, const char *key, uint64_t value)
{
	buffer_put_string(out, "        ");
	buffer_put_string(out, key);
	buffer_put_string(out, ": ");
	buffer_put_decimal(out, value);
	buffer_put_char(out, '\n');
}

static void put_stack(const struct memprof_profile *profile, uint32_t stack, const char *frame_lead,
                      struct output *output)
{
	struct buffer *out = &output->pending;
	for (size_t depth = 0; depth < profile->stacks.items[stack].length; depth++) {
		const struct memprof_frame *frame = memprof_frame_at(profile, stack, depth);
		buffer_put_string(out, frame_lead);
		put_number(out, "Function", frame->function);
		buffer_put_string(out, "        SymbolName: ");
		text_put_printable(out, memprof_name_of(profile, frame->function));
		buffer_put_char(out, '\n');
		put_number(out, "LineOffset", frame->line_offset);
		put_number(out, "Column", frame->column);
		put_number(out, "Inline", frame->is_inline);
	}
	output_drain(output);
}

static void put_stats(const struct memprof_stats *stats, struct buffer *out)
{
	buffer_put_string(out, "      MemInfoBlock:\n");
	for (size_t id = MEMPROF_ALLOC_COUNT; id < MEMPROF_FIELDS_END; id++)
		put_number(out, memprof_fields[id].name, stats->fields[id]);
	if (!stats->histogram)
		return;
	buffer_put_string(out, "        AccessHistogramValues:");
	for (size_t i = 0; i < stats->fields[MEMPROF_HISTOGRAM_SIZE]; i++) {
		buffer_put_char(out, ' ');
		buffer_put_decimal(out, stats->histogram[i]);
	}
	buffer_put_char(out, '\n');
}

static void put_record(const struct memprof_profile *profile, const struct memprof_record *record,
                       struct output *out)
{
	buffer_printf(&out->pending, "  -\n    FunctionGUID: %" PRIu64 "\n", record->guid);
	if (record->alloc_sites.count)
		buffer_put_string(&out->pending, "    AllocSites:\n");
	for (size_t i = 0; i < record->alloc_sites.count; i++) {
		buffer_put_string(&out->pending, "    -\n      Callstack:\n");
		put_stack(profile, record->alloc_sites.items[i].stack, "      -\n", out);
		put_stats(record->alloc_sites.items[i].stats, &out->pending);
	}
	if (record->call_sites.count)
		buffer_put_string(&out->pending, "    CallSites:\n");
	for (size_t i = 0; i < record->call_sites.count; i++)
		put_stack(profile, record->call_sites.items[i].stack, "    -\n      -\n", out);
}

void memprof_show_raw(const struct memprof_file *file, struct output *out)
{
	buffer_put_string(&out->pending, "MemprofProfile:\n");
	put_counts(file, &out->pending);
	buffer_put_string(&out->pending, "  Segments:\n");
	for (size_t i = 0; i < file->num_segments; i++)
		put_segment(&file->segments[i], &out->pending);
	buffer_put_string(&out->pending, "  Records:\n");
	for (size_t i = 0; i < file->profile.records.count; i++)
		put_record(&file->profile, &file->profile.records.items[i], out);
}
