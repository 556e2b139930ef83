#include "format/encoding.h"
#include "writer/sample/internal.h"

#define ROOTS_IN_A_PIECE 64

struct encoder {
	const struct sample_writer *writer;
	enum sample_selection selection;
	uint64_t *sizes;
	struct buffer *out;
	sample_count_list scratch;
};

void sample_encode_start(const struct sample_writer *writer, uint64_t magic, struct buffer *out)
{
	buffer_put_uleb(out, magic);
	buffer_put_uleb(out, writer->options->version ? writer->options->version : SAMPLE_VERSION);
}

void sample_encode_summary(const struct sample_summary *summary, struct buffer *out)
{
	buffer_put_uleb(out, summary->total);
	buffer_put_uleb(out, summary->max_count);
	buffer_put_uleb(out, summary->max_head);
	buffer_put_uleb(out, summary->num_counts);
	buffer_put_uleb(out, summary->num_functions);
	buffer_put_uleb(out, summary->num_rows);
	for (size_t i = 0; i < summary->num_rows; i++) {
		buffer_put_uleb(out, summary->rows[i].cutoff);
		buffer_put_uleb(out, summary->rows[i].min_count);
		buffer_put_uleb(out, summary->rows[i].num_counts);
	}
}

void sample_encode_strings(const sample_name_list *names, struct buffer *out)
{
	for (size_t i = 0; i < names->count; i++) {
		buffer_put_span(out, names->items[i]->text);
		buffer_put_char(out, '\0');
	}
}

// buffer_put_uleb without its branches, which numbers of random size would mispredict.
static inline void put_number(struct buffer *out, uint64_t number)
{
	if (number >> 28) {
		buffer_put_uleb(out, number);
		return;
	}
	uint32_t value = (uint32_t)number;
	uint32_t bytes = (value & 0x7f) | (value << 1 & 0x7f00) | (value << 2 & 0x7f0000) |
	                 (value << 3 & 0x7f000000);
	size_t unused = (size_t)__builtin_clz(bytes | 1) / 8;
	bytes |= UINT32_C(0x808080) >> 8 * unused;
	store_u32(buffer_extend(out, 4), bytes, HOST_IS_BIG_ENDIAN);
	out->size -= unused;
}

inline void sample_encode_location(uint64_t location, struct buffer *out)
{
	put_number(out, sample_line_of(location));
	put_number(out, sample_discriminator_of(location));
}

static inline void put_named_counts(struct encoder *encoder, const struct sample_count *counts,
                                    size_t count)
{
	put_number(encoder->out, count);
	for (size_t i = 0; i < count; i++) {
		put_number(encoder->out, sample_writer_position(encoder->writer, counts[i].name));
		put_number(encoder->out, counts[i].value);
	}
}

static void put_vtables(struct encoder *encoder, const struct sample_function *function)
{
	struct sample_site site;
	size_t count = 0;
	for (size_t at = 0; sample_next_site(function, &at, &site);)
		count += site.num_vtables > 0;
	put_number(encoder->out, count);
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (!site.num_vtables)
			continue;
		sample_encode_location(site.location, encoder->out);
		put_named_counts(encoder, site.vtables, site.num_vtables);
	}
}

static void put_body(struct encoder *encoder, const struct sample_function *function)
{
	struct buffer *out = encoder->out;
	struct sample_site site;
	put_number(out, function->total);
	put_number(out, sample_num_lines(function));
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (!site.line)
			continue;
		sample_encode_location(site.location, out);
		put_number(out, site.line->value);
		put_named_counts(encoder, sample_rank_targets(&site, &encoder->scratch),
		                 site.num_targets);
	}
	put_number(out, function->num_callees);
	for (size_t i = 0; i < function->num_callees; i++) {
		sample_encode_location(function->callees[i].location, out);
		put_number(out, sample_writer_position(encoder->writer, function->callees[i].name));
		put_body(encoder, &function->callees[i]);
	}
	if (encoder->writer->vtables)
		put_vtables(encoder, function);
}

static void fill_piece(void *shared, size_t index, struct buffer *piece)
{
	struct encoder encoder = *(const struct encoder *)shared;
	encoder.out = piece;
	const sample_root_list *roots = &encoder.writer->profile->roots;
	for (size_t i = index * ROOTS_IN_A_PIECE;
	     i < MIN((index + 1) * ROOTS_IN_A_PIECE, roots->count); i++) {
		const struct sample_root *root = &roots->items[i];
		sample_prefetch_roots(roots, i);
		size_t start = piece->size;
		if (sample_selects(encoder.selection, root)) {
			buffer_put_uleb(piece, root->function.head);
			buffer_put_uleb(piece, sample_writer_key(encoder.writer, root));
			put_body(&encoder, &root->function);
		}
		if (encoder.sizes)
			encoder.sizes[i] = piece->size - start;
	}
	vector_free(&encoder.scratch);
}

void sample_encode_functions(const struct sample_writer *writer, enum sample_selection selection,
                             uint64_t *sizes, struct output *out)
{
	output_pieces(out, writer->context->pool,
	              divide_up(writer->profile->roots.count, ROOTS_IN_A_PIECE), fill_piece,
	              &(struct encoder){writer, selection, sizes});
}

void sample_write_binary(const struct sample_writer *writer, struct output *out)
{
	sample_encode_start(writer, MAGIC_SAMPLE_BINARY, &out->pending);
	sample_encode_summary(&writer->profile->summary, &out->pending);
	buffer_put_uleb(&out->pending, writer->names.count);
	sample_encode_strings(&writer->names, &out->pending);
	sample_encode_functions(writer, ALL_ROOTS, NULL, out);
}
