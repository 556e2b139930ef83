#include "format/instr/instr.h"

static void put_line(struct buffer *out, const char *heading, uint64_t number)
{
	buffer_put_string(out, heading);
	buffer_put_decimal(out, number);
	buffer_put_char(out, '\n');
}

static void put_bitmap(struct buffer *out, const struct instr_extras *extras)
{
	put_line(out, "# Num Bitmap Bytes:\n$", extras->bitmap_size);
	buffer_put_string(out, "# Bitmap Byte Values:\n");
	for (size_t i = 0; i < extras->bitmap_size; i++)
		buffer_printf(out, "0x%x\n", extras->bitmap[i]);
	buffer_put_char(out, '\n');
}

static void put_site(struct buffer *out, struct instr_site site, enum instr_value_kind kind,
                     const struct instr_names *names)
{
	put_line(out, "", site.count);
	for (size_t i = 0; i < site.count; i++) {
		if (kind == VALUE_MEMOP_SIZE) {
			buffer_put_decimal(out, site.values[i].value);
		} else {
			struct span name = instr_names_find(names, site.values[i].value);
			buffer_put_span(out, name.size ? name : span_of(TEXT_UNKNOWN_TARGET));
		}
		put_line(out, ":", site.values[i].count);
	}
}

static void put_sites(struct buffer *out, const struct instr_record *record,
                      const struct instr_names *names, enum instr_value_kind value_kinds)
{
	static const char *const headings[VALUE_KINDS] = {
		"# ValueKind = IPVK_IndirectCallTarget:\n",
		"# ValueKind = IPVK_MemOPSize:\n",
		"# ValueKind = IPVK_VTableTarget:\n",
	};
	uint64_t present = 0;
	for (enum instr_value_kind kind = 0; kind < value_kinds; kind++)
		present += instr_num_sites(record, kind) > 0;
	if (present)
		put_line(out, "# Num Value Kinds:\n", present);
	for (enum instr_value_kind kind = 0; kind < value_kinds; kind++) {
		if (!instr_num_sites(record, kind))
			continue;
		put_line(out, headings[kind], kind);
		put_line(out, "# NumValueSites:\n", instr_num_sites(record, kind));
		for (size_t i = 0; i < instr_num_sites(record, kind); i++)
			put_site(out, instr_site_at(record, kind, i), kind, names);
	}
}

void instr_text_put_record(struct buffer *out, const struct instr_record *record,
                           const struct instr_names *names, enum instr_value_kind value_kinds)
{
	buffer_put_span(out, instr_name(record));
	put_line(out, "\n# Func Hash:\n", record->hash);
	put_line(out, "# Num Counters:\n", record->num_counters);
	buffer_put_string(out, "# Counter Values:\n");
	for (size_t i = 0; i < record->num_counters; i++)
		put_line(out, "", record->counters[i]);
	if (instr_bitmap_size(record))
		put_bitmap(out, record->extras);
	if (record->extras)
		put_sites(out, record, names, value_kinds);
	buffer_put_char(out, '\n');
}
