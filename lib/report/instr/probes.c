#include "report/instr/instr.h"

#include "algo/span_set.h"
#include "io/text.h"
#include "io/yaml.h"
#include <inttypes.h>

#define INDENT "    "

static void put_hex_line(struct buffer *out, const char *key, uint64_t value)
{
	yaml_put_key(out, INDENT, key);
	buffer_printf(out, "0x%" PRIX64 "\n", value);
}

static void put_yaml(const struct instr_probe *probes, size_t count, struct output *out)
{
	struct buffer *text = &out->pending;
	buffer_put_string(text, "---\nProbes:\n");
	for (const struct instr_probe *probe = probes; probe < probes + count; probe++) {
		yaml_string_line(text, "  - ", "Function Name", probe->name);
		if (probe->linkage_name)
			yaml_string_line(text, INDENT, "Linkage Name",
			                 span_of(probe->linkage_name));
		put_hex_line(text, "CFG Hash", probe->hash);
		put_hex_line(text, "Counter Offset", probe->offset);
		yaml_number_line(text, INDENT, "Num Counters", probe->num_counters);
		if (probe->file)
			yaml_string_line(text, INDENT, "File", span_of(probe->file));
		if (probe->line)
			yaml_number_line(text, INDENT, "Line", probe->line);
		output_drain(out);
	}
	buffer_put_string(text, "...\n");
}

static void put_names(const struct instr_probe *probes, size_t count, struct output *out)
{
	CLEANUP(memory_release) struct span *names = memory_alloc(count, sizeof *names);
	for (size_t i = 0; i < count; i++)
		names[i] = probes[i].name;
	count = spans_sort_distinct(names, count);
	for (size_t i = 0; i < count; i++) {
		text_put_printable(&out->pending, names[i]);
		buffer_put_char(&out->pending, '\n');
		output_drain(out);
	}
}

void probes_show(const struct instr_probe *probes, size_t count, uint64_t section_size,
                 const struct probes_show_options *options, struct output *out)
{
	if (options->yaml) {
		put_yaml(probes, count, out);
		return;
	}
	if (options->names)
		put_names(probes, count, out);
	if (options->section_size)
		buffer_printf(&out->pending, "Counters section size: 0x%" PRIx64 " bytes\n",
		              section_size);
	size_t functions = 0;
	for (size_t i = 0; i < count; i++)
		functions += !probes[i].is_repeat;
	buffer_printf(&out->pending, "Found %zu functions\n", functions);
}
