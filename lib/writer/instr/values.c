#include "writer/instr/internal.h"

size_t instr_values_size(const struct instr_extras *extras, enum instr_value_kind value_kinds)
{
	size_t size = 8;
	if (!extras)
		return size;
	for (enum instr_value_kind kind = 0; kind < value_kinds; kind++)
		if (extras->num_sites[kind])
			size += 8 + extras->num_sites[kind] + padding_to_8(extras->num_sites[kind]);
	for (size_t i = 0, count = extras->sites ? instr_sites_before(extras, value_kinds) : 0;
	     i < count; i++)
		size += 16 * (size_t)extras->sites[i].count;
	return size;
}

// sites is NULL if they are all empty.
static void put_kind(struct buffer *out, enum instr_value_kind kind, const struct instr_site *sites,
                     uint32_t count)
{
	buffer_put_u32(out, kind);
	buffer_put_u32(out, count);
	size_t start = out->size;
	buffer_put_repeated(out, 0, count + padding_to_8(count));
	for (size_t i = 0; sites && i < count; i++) {
		out->data[start + i] = (char)sites[i].count;
		for (size_t k = 0; k < sites[i].count; k++) {
			buffer_put_u64(out, sites[i].values[k].value);
			buffer_put_u64(out, sites[i].values[k].count);
		}
	}
}

void instr_values_put(struct buffer *out, const struct instr_extras *extras,
                      enum instr_value_kind value_kinds)
{
	uint32_t present = 0;
	for (enum instr_value_kind kind = 0; extras && kind < value_kinds; kind++)
		present += extras->num_sites[kind] > 0;
	buffer_put_u32(out, (uint32_t)instr_values_size(extras, value_kinds));
	buffer_put_u32(out, present);
	for (enum instr_value_kind kind = 0; extras && kind < value_kinds; kind++)
		if (extras->num_sites[kind])
			put_kind(out, kind,
			         extras->sites ? extras->sites + instr_sites_before(extras, kind)
			                       : NULL,
			         extras->num_sites[kind]);
}
