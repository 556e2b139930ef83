#include "writer/sample/internal.h"

#define ROOTS_IN_A_PIECE 256

struct printer {
	const struct sample_writer *writer;
	struct buffer *out;
	sample_count_list scratch;
};

static void start_line(struct buffer *out, size_t depth, uint64_t location)
{
	buffer_put_repeated(out, ' ', depth);
	sample_put_location(out, location);
	buffer_put_string(out, ": ");
}

static void put_vtables(struct printer *printer, const struct sample_site *site, size_t depth)
{
	if (!site->num_vtables || !printer->writer->vtables)
		return;
	start_line(printer->out, depth, site->location);
	buffer_put_string(printer->out, "vtables");
	sample_put_named_counts(printer->out, site->vtables, site->num_vtables);
	buffer_put_string(printer->out, " \n");
}

static void put_setting(struct buffer *out, size_t depth, const char *label, uint64_t value)
{
	buffer_put_repeated(out, ' ', depth);
	buffer_put_string(out, label);
	buffer_put_decimal(out, value);
	buffer_put_char(out, '\n');
}

static void put_body(struct printer *printer, const struct sample_function *function, size_t depth)
{
	struct buffer *out = printer->out;
	struct sample_site site;
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (!site.line)
			continue;
		start_line(out, depth, site.location);
		buffer_put_decimal(out, site.line->value);
		if (site.num_targets)
			sample_put_named_counts(out, sample_rank_targets(&site, &printer->scratch),
			                        site.num_targets);
		buffer_put_char(out, '\n');
		put_vtables(printer, &site, depth);
	}
	for (size_t i = 0; i < function->num_callees; i++) {
		const struct sample_function *callee = &function->callees[i];
		start_line(out, depth, callee->location);
		buffer_put_span(out, callee->name->text);
		put_setting(out, 0, ":", callee->total);
		put_body(printer, callee, depth + 1);
		if (sample_ends_site(function, i) &&
		    sample_find_site(function, callee->location, &site))
			put_vtables(printer, &site, depth);
	}
	if (printer->writer->profile->traits.probes)
		put_setting(out, depth, "!CFGChecksum: ", function->checksum);
	if (function->attributes)
		put_setting(out, depth, "!Attributes: ", function->attributes);
}

static void put_root(struct printer *printer, const struct sample_root *root)
{
	struct buffer *out = printer->out;
	bool contexts = printer->writer->profile->traits.contexts;
	buffer_put_string(out, contexts ? "[" : "");
	sample_put_key(out, root);
	buffer_put_string(out, contexts ? "]:" : ":");
	buffer_put_decimal(out, root->function.total);
	put_setting(out, 0, ":", root->function.head);
	put_body(printer, &root->function, 1);
	if (printer->writer->options->split && !root->function.num_callees)
		buffer_put_string(out, " !Flat\n");
}

static void fill_piece(void *shared, size_t index, struct buffer *piece)
{
	struct printer printer = {shared, piece};
	const sample_root_list *roots = &printer.writer->profile->roots;
	for (size_t i = index * ROOTS_IN_A_PIECE;
	     i < MIN((index + 1) * ROOTS_IN_A_PIECE, roots->count); i++)
		put_root(&printer, &roots->items[i]);
	vector_free(&printer.scratch);
}

void sample_write_text(const struct sample_writer *writer, struct output *out)
{
	output_pieces(out, writer->pool, divide_up(writer->profile->roots.count, ROOTS_IN_A_PIECE),
	              fill_piece, (void *)writer);
}
