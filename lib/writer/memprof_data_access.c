#include "writer/memprof_data_access.h"

#include "writer/instr_indexed.h"

// Distinct strings, numbered in the order of their first use.
struct strings {
	VECTOR(struct span) list;
	struct table index;
};

static uint32_t number_of(struct strings *strings, struct span text)
{
	struct table_probe probe = table_probe(&strings->index, table_key_of_bytes(text));
	uint32_t number;
	while ((number = table_next(&probe)) != TABLE_ABSENT)
		if (span_equal(strings->list.items[number], text))
			return number;
	number = (uint32_t)strings->list.count;
	table_add(&strings->index, probe.key, number);
	*vector_push(&strings->list) = text;
	return number;
}

static void put_datum(const struct memprof_datum *datum, struct strings *strings,
                      struct buffer *out)
{
	buffer_put_u64(out, datum->is_literal ? datum->hash : number_of(strings, datum->symbol));
	buffer_put_char(out, (char)datum->is_literal);
	buffer_put_u64(out, datum->access_count);
	buffer_put_u64(out, datum->num_locations);
	for (size_t i = 0; i < datum->num_locations; i++) {
		buffer_put_u64(out, number_of(strings, datum->locations[i].file));
		buffer_put_u32(out, datum->locations[i].line);
	}
}

void memprof_data_access_write(const struct memprof_data_access *data, struct buffer *out)
{
	struct strings strings = {0};
	CLEANUP(buffer_free) struct buffer sampled = {0};
	for (size_t i = 0; i < data->sampled.count; i++)
		put_datum(&data->sampled.items[i], &strings, &sampled);
	for (size_t i = 0; i < data->cold_symbols.count; i++)
		number_of(&strings, data->cold_symbols.items[i]);

	buffer_put_u64(out, strings.list.count);
	buffer_put_u64(out, data->cold_symbols.count);
	for (size_t i = 0; i < data->cold_symbols.count; i++) // The list has them once more.
		*vector_push(&strings.list) = data->cold_symbols.items[i];
	instr_name_list_write(strings.list.items, strings.list.count, out);
	vector_free(&strings.list);
	table_free(&strings.index);

	buffer_put_u64(out, data->cold_hashes.count);
	for (size_t i = 0; i < data->cold_hashes.count; i++)
		buffer_put_u64(out, data->cold_hashes.items[i]);
	buffer_put_u64(out, data->sampled.count);
	buffer_put_span(out, buffer_span(&sampled));
}
