#include "writer/memprof/internal.h"

#include "algo/span_set.h"
#include "writer/instr/instr.h"

static void put_datum(const struct memprof_datum *datum, struct span_set *strings,
                      struct buffer *out)
{
	buffer_put_u64(out, datum->is_literal ? datum->hash
	                                      : span_set_intern(strings, datum->symbol, NULL));
	buffer_put_char(out, (char)datum->is_literal);
	buffer_put_u64(out, datum->access_count);
	buffer_put_u64(out, datum->locations.count);
	for (size_t i = 0; i < datum->locations.count; i++) {
		buffer_put_u64(out, span_set_intern(strings, datum->locations.items[i].file, NULL));
		buffer_put_u32(out, datum->locations.items[i].line);
	}
}

void memprof_data_access_write(const struct memprof_data_access *data, struct buffer *out)
{
	CLEANUP(span_set_free) struct span_set strings = {0};
	CLEANUP(buffer_free) struct buffer sampled = {0};
	for (size_t i = 0; i < data->sampled.count; i++)
		put_datum(&data->sampled.items[i], &strings, &sampled);
	for (size_t i = 0; i < data->cold_symbols.list.count; i++)
		span_set_intern(&strings, data->cold_symbols.list.items[i], NULL);

	buffer_put_u64(out, strings.list.count);
	buffer_put_u64(out, data->cold_symbols.list.count);
	for (size_t i = 0; i < data->cold_symbols.list.count; i++) // The list has them once more.
		*vector_push(&strings.list) = data->cold_symbols.list.items[i];
	instr_name_list_write(strings.list.items, strings.list.count, out);

	buffer_put_u64(out, data->cold_hashes.count);
	for (size_t i = 0; i < data->cold_hashes.count; i++)
		buffer_put_u64(out, data->cold_hashes.items[i]);
	buffer_put_u64(out, data->sampled.count);
	buffer_put_span(out, buffer_span(&sampled));
}
