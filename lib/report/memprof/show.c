#include "report/memprof/memprof.h"

#include "algo/sort.h"
#include "algo/span_set.h"
#include "format/memprof/memprof.h"
#include "io/yaml.h"
#include <inttypes.h>

static void put_summary(const struct memprof_file *file, struct buffer *out)
{
	static const char *const titles[MEMPROF_SUMMARY_FIELDS] = {
		"Total contexts",
		"Total cold contexts",
		"Total hot contexts",
		"Maximum cold context total size",
		"Maximum warm context total size",
		"Maximum hot context total size",
	};
	bool is_indexed = file->encoding == MEMPROF_INDEXED;
	struct memprof_summary summary =
		is_indexed && memprof_section_version(file->version)->has_summary
			? file->stored_summary
			: memprof_summarize(&file->profile, is_indexed);
	buffer_put_string(out, "---\n# MemProfSummary:\n");
	for (size_t i = 0; i < MEMPROF_SUMMARY_FIELDS; i++)
		buffer_printf(out, "#   %s: %" PRIu64 "\n", titles[i], summary.fields[i]);
	const struct memprof_data_access *data = &file->profile.data_access;
	if (memprof_has_data_access(&file->profile))
		buffer_printf(out,
		              "#   Num hot symbols and string literals: %zu\n"
		              "#   Num known cold symbols: %zu\n"
		              "#   Num known cold string literals: %zu\n",
		              data->sampled.count, data->cold_symbols.list.count,
		              data->cold_hashes.count);
}

struct document {
	const struct memprof_profile *profile;
	uint32_t schema;
	struct span *frame_lines; // Each frame is printed many times, and always alike.
	struct output *out;
};

static void put_guid(struct buffer *out, uint64_t guid)
{
	buffer_printf(out, "0x%" PRIx64, guid);
}

static void put_frame(struct buffer *out, const struct memprof_frame *frame)
{
	buffer_put_string(out, "          - ");
	struct yaml_flow flow = yaml_flow_open(out, '{');
	yaml_flow_item(&flow);
	buffer_printf(out, "Function: 0x%" PRIx64, frame->function);
	yaml_flow_item(&flow);
	buffer_printf(out, "LineOffset: %" PRIu32, frame->line_offset);
	yaml_flow_item(&flow);
	buffer_printf(out, "Column: %" PRIu32, frame->column);
	yaml_flow_item(&flow);
	buffer_printf(out, "IsInlineFrame: %s", frame->is_inline ? "true" : "false");
	yaml_flow_close(&flow, '}');
}

static struct span *render_frames(const struct memprof_profile *profile, struct arena *arena)
{
	struct span *lines = ARENA_ARRAY(arena, struct span, profile->frames.count);
	CLEANUP(buffer_free) struct buffer line = {0};
	for (size_t i = 0; i < profile->frames.count; i++) {
		line.size = 0;
		put_frame(&line, &profile->frames.items[i]);
		lines[i] = arena_copy_span(arena, buffer_span(&line));
	}
	return lines;
}

// The key of a block that follows, or of an empty collection.
static void put_heading(struct buffer *out, const char *lead, const char *key, const char *empty)
{
	if (empty) {
		yaml_put_key(out, lead, key);
		buffer_put_string(out, empty);
	} else {
		buffer_put_string(out, lead);
		buffer_put_string(out, key);
		buffer_put_char(out, ':');
	}
	buffer_put_char(out, '\n');
}

static void put_stack(const struct document *doc, const char *key, uint32_t index)
{
	const struct memprof_stack *stack = &doc->profile->stacks.items[index];
	output_drain(doc->out);
	put_heading(&doc->out->pending, "      - ", key, stack->length ? NULL : "[]");
	for (size_t depth = 0; depth < stack->length; depth++)
		buffer_put_span(&doc->out->pending, doc->frame_lines[stack->frames[depth]]);
}

static void put_alloc_site(const struct document *doc, const struct memprof_alloc_site *site)
{
	struct buffer *out = &doc->out->pending;
	put_stack(doc, "Callstack", site->stack);
	put_heading(out, "        ", "MemInfoBlock", doc->schema ? NULL : "{}");
	for (size_t id = MEMPROF_ALLOC_COUNT; id < MEMPROF_FIELDS_END; id++)
		if (doc->schema >> id & 1)
			yaml_number_line(out, "          ", memprof_fields[id].name,
			                 site->stats->fields[id]);
}

static void put_numbers(struct buffer *out, const char *lead, const char *key,
                        const uint64_t *values, size_t count,
                        void (*put_value)(struct buffer *out, uint64_t value))
{
	if (!count)
		return;
	yaml_put_key(out, lead, key);
	struct yaml_flow flow = yaml_flow_open(out, '[');
	for (size_t i = 0; i < count; i++) {
		yaml_flow_item(&flow);
		put_value(out, values[i]);
	}
	yaml_flow_close(&flow, ']');
}

static void put_record(const struct document *doc, const struct memprof_record *record)
{
	struct buffer *out = &doc->out->pending;
	yaml_put_key(out, "  - ", "GUID");
	buffer_printf(out, "0x%" PRIx64 "\n", record->guid);
	if (record->alloc_sites.count)
		buffer_put_string(out, "    AllocSites:\n");
	for (size_t i = 0; i < record->alloc_sites.count; i++)
		put_alloc_site(doc, &record->alloc_sites.items[i]);
	if (record->call_sites.count)
		buffer_put_string(out, "    CallSites:\n");
	for (size_t i = 0; i < record->call_sites.count; i++) {
		const struct memprof_call_site *site = &record->call_sites.items[i];
		put_stack(doc, "Frames", site->stack);
		put_numbers(out, "        ", "CalleeGuids", site->callees.items,
		            site->callees.count, put_guid);
	}
}

static void put_datum(const struct memprof_datum *datum, struct output *output)
{
	struct buffer *out = &output->pending;
	if (datum->is_literal)
		yaml_number_line(out, "    - ", "Hash", datum->hash);
	else
		yaml_string_line(out, "    - ", "Symbol", datum->symbol);
	yaml_number_line(out, "      ", "AccessCount", datum->access_count);
	if (datum->locations.count)
		buffer_put_string(out, "      Locations:\n");
	for (size_t i = 0; i < datum->locations.count; i++) {
		yaml_string_line(out, "        - ", "FileName", datum->locations.items[i].file);
		yaml_number_line(out, "          ", "Line", datum->locations.items[i].line);
		output_drain(output);
	}
}

static void put_sampled(const struct memprof_data_access *data, struct arena *arena,
                        struct output *out)
{
	struct sort_item *order = ARENA_ARRAY(arena, struct sort_item, data->sampled.count);
	for (uint32_t i = 0; i < data->sampled.count; i++)
		order[i] = (struct sort_item){~data->sampled.items[i].access_count, i};
	sort_by_key(order, data->sampled.count);
	if (data->sampled.count)
		buffer_put_string(&out->pending, "  SampledRecords:\n");
	for (size_t i = 0; i < data->sampled.count; i++)
		put_datum(&data->sampled.items[order[i].index], out);
}

static int number_order(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void put_cold_lists(const struct memprof_data_access *data, struct arena *arena,
                           struct buffer *out)
{
	size_t count = data->cold_symbols.list.count;
	struct span *symbols =
		arena_copy(arena, data->cold_symbols.list.items, count, sizeof *symbols);
	count = spans_sort_distinct(symbols, count);
	if (count)
		buffer_put_string(out, "  KnownColdSymbols:\n");
	for (size_t i = 0; i < count; i++) {
		buffer_put_string(out, "    - ");
		yaml_put_scalar(out, symbols[i]);
		buffer_put_char(out, '\n');
	}
	count = data->cold_hashes.count;
	uint64_t *hashes = arena_copy(arena, data->cold_hashes.items, count, sizeof *hashes);
	STABLE_SORT(hashes, count, number_order);
	put_numbers(out, "  ", "KnownColdStrHashes", hashes, count, buffer_put_decimal);
}

void memprof_show(const struct memprof_file *file, struct output *out)
{
	const struct memprof_profile *profile = &file->profile;
	put_summary(file, &out->pending);
	if (file->encoding == MEMPROF_RAW) {
		memprof_show_raw(file, out);
		return;
	}
	CLEANUP(arena_free) struct arena arena = {0};
	struct document doc = {profile, file->schema, render_frames(profile, &arena), out};
	buffer_put_string(&out->pending, "---\n");
	if (profile->records.count)
		buffer_put_string(&out->pending, "HeapProfileRecords:\n");
	for (size_t i = 0; i < profile->records.count; i++)
		put_record(&doc, &profile->records.items[i]);
	if (memprof_has_data_access(profile)) {
		buffer_put_string(&out->pending, "DataAccessProfiles:\n");
		put_sampled(&profile->data_access, &arena, out);
		put_cold_lists(&profile->data_access, &arena, &out->pending);
	} else if (!profile->records.count) {
		buffer_put_string(&out->pending, "{}\n");
	}
	buffer_put_string(&out->pending, "...\n");
}
