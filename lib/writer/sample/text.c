#include "writer/sample/internal.h"
#include <stdlib.h>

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

static void put_line(struct printer *printer, const struct sample_site *site, size_t depth)
{
	struct buffer *out = printer->out;
	start_line(out, depth, site->location);
	buffer_put_decimal(out, site->line->value);
	sample_put_named_counts(out, sample_rank_targets(site, &printer->scratch),
	                        site->num_targets);
	buffer_put_char(out, '\n');
}

static int location_order(const void *location, const void *callee)
{
	return compare_u64(*(const uint64_t *)location,
	                   ((const struct sample_function *)callee)->location);
}

static bool has_callee_at(const struct sample_function *function, uint64_t location)
{
	return function->num_callees && bsearch(&location, function->callees, function->num_callees,
	                                        sizeof *function->callees, location_order);
}

static void put_setting(struct buffer *out, size_t depth, const char *label, uint64_t value)
{
	buffer_put_repeated(out, ' ', depth);
	buffer_put_string(out, label);
	buffer_put_decimal(out, value);
	buffer_put_char(out, '\n');
}

// A location's vtables follow its line, or else its last callee.
static void put_body(struct printer *printer, const struct sample_function *function, size_t depth)
{
	struct buffer *out = printer->out;
	struct sample_site site;
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (site.line)
			put_line(printer, &site, depth);
		if (site.line || !has_callee_at(function, site.location))
			put_vtables(printer, &site, depth);
	}
	for (size_t i = 0; i < function->num_callees; i++) {
		const struct sample_function *callee = &function->callees[i];
		start_line(out, depth, callee->location);
		buffer_put_span(out, callee->name->text);
		put_setting(out, 0, ":", callee->total);
		put_body(printer, callee, depth + 1);
		if (sample_ends_site(function, i) &&
		    sample_find_site(function, callee->location, &site) && !site.line)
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

// A hash is one such name: text has no way to say that it is one.
static bool may_be_misread(const struct sample_name *name)
{
	return !name->text.size || strchr("0123456789 #[", name->text.data[0]);
}

void sample_write_text(const struct sample_writer *writer, struct output *out)
{
	for (size_t i = 0; i < writer->names.count; i++)
		if (may_be_misread(writer->names.items[i]))
			context_lose_quietly(writer->context, PART_NEW_DATA);
	output_pieces(out, writer->context->pool,
	              divide_up(writer->profile->roots.count, ROOTS_IN_A_PIECE), fill_piece,
	              (void *)writer);
}
