// The inline trees of a profile, as text and as JSON.
#include "io/json.h"
#include "report/sample/internal.h"
#include <inttypes.h>

#define ROOTS_IN_A_PIECE 128

struct printer {
	const sample_root_list *roots;
	void (*put_root)(struct printer *printer, const struct sample_root *root);
	struct buffer *out;
	struct json json;
	sample_count_list scratch;
};

static void put_indented(struct buffer *out, size_t indent, const char *text)
{
	buffer_put_repeated(out, ' ', indent);
	buffer_put_string(out, text);
}

static void start_line(struct buffer *out, size_t indent, uint64_t location, const char *text)
{
	buffer_put_repeated(out, ' ', indent);
	sample_put_location(out, location);
	buffer_put_string(out, text);
}

static void put_vtables(struct buffer *out, const struct sample_site *site, size_t indent)
{
	if (!site->num_vtables)
		return;
	start_line(out, indent, site->location, ": vtables:");
	sample_put_named_counts(out, site->vtables, site->num_vtables);
	buffer_put_string(out, " \n");
}

static void put_lines(struct printer *printer, const struct sample_function *function,
                      size_t indent)
{
	struct buffer *out = printer->out;
	struct sample_site site;
	put_indented(out, indent, "Samples collected in the function's body {\n");
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (!site.line)
			continue;
		start_line(out, indent + 2, site.location, ": ");
		buffer_put_decimal(out, site.line->value);
		if (site.num_targets) {
			buffer_put_string(out, ", calls:");
			sample_put_named_counts(out, sample_rank_targets(&site, &printer->scratch),
			                        site.num_targets);
		}
		buffer_put_char(out, '\n');
		put_vtables(out, &site, indent + 2);
	}
	put_indented(out, indent, "}\n");
}

static void put_function(struct printer *printer, const struct sample_function *function,
                         size_t indent)
{
	struct buffer *out = printer->out;
	size_t lines = sample_num_lines(function);
	if (function->checksum)
		buffer_printf(out, "CFG checksum %" PRIu64 "\n", function->checksum);
	buffer_printf(out, "%" PRIu64 ", %" PRIu64 ", %zu sampled lines\n", function->total,
	              function->head, lines);
	if (lines)
		put_lines(printer, function, indent);
	else
		put_indented(out, indent, "No samples collected in the function's body\n");
	if (!function->num_callees) {
		put_indented(out, indent, "No inlined callsites in this function\n");
		return;
	}
	put_indented(out, indent, "Samples collected in inlined callsites {\n");
	for (size_t i = 0; i < function->num_callees; i++) {
		const struct sample_function *callee = &function->callees[i];
		struct sample_site site;
		start_line(out, indent + 2, callee->location, ": inlined callee: ");
		buffer_put_span(out, callee->name->text);
		buffer_put_string(out, ": ");
		put_function(printer, callee, indent + 4);
		if (sample_ends_site(function, i) &&
		    sample_find_site(function, callee->location, &site))
			put_vtables(out, &site, indent + 2);
	}
	put_indented(out, indent, "}\n");
}

static void put_text_root(struct printer *printer, const struct sample_root *root)
{
	buffer_put_string(printer->out, "Function: ");
	if (root->function.name)
		sample_put_key(printer->out, root);
	buffer_put_string(printer->out, ": ");
	put_function(printer, &root->function, 0);
}

static void begin_located(struct json *json, uint64_t location)
{
	json_begin_object(json, NULL);
	json_number(json, "line", sample_line_of(location));
	if (sample_discriminator_of(location))
		json_number(json, "discriminator", sample_discriminator_of(location));
}

static void put_json_line(struct printer *printer, const struct sample_site *site)
{
	struct json *json = &printer->json;
	begin_located(json, site->location);
	json_number(json, "samples", site->line->value);
	if (site->num_targets) {
		const struct sample_count *targets = sample_rank_targets(site, &printer->scratch);
		json_begin_array(json, "calls");
		for (size_t i = 0; i < site->num_targets; i++) {
			json_begin_object(json, NULL);
			json_span(json, "function", targets[i].name->text);
			json_number(json, "samples", targets[i].value);
			json_end_object(json);
		}
		json_end_array(json);
	}
	json_end_object(json);
}

static void put_json_function(struct printer *printer, const struct sample_function *function,
                              bool is_root)
{
	struct json *json = &printer->json;
	json_begin_object(json, NULL);
	json_span(json, "name", function->name->text);
	json_number(json, "total", function->total);
	if (is_root)
		json_number(json, "head", function->head);
	if (sample_num_lines(function)) {
		struct sample_site site;
		json_begin_array(json, "body");
		for (size_t at = 0; sample_next_site(function, &at, &site);)
			if (site.line)
				put_json_line(printer, &site);
		json_end_array(json);
	}
	if (function->num_callees) {
		json_begin_array(json, "callsites");
		for (size_t i = 0; i < function->num_callees; i++) {
			begin_located(json, function->callees[i].location);
			json_begin_array(json, "samples");
			put_json_function(printer, &function->callees[i], false);
			json_end_array(json);
			json_end_object(json);
		}
		json_end_array(json);
	}
	json_end_object(json);
}

static void put_json_root(struct printer *printer, const struct sample_root *root)
{
	printer->json =
		(struct json){printer->out, .depth = 1, .has_items = root != printer->roots->items};
	put_json_function(printer, &root->function, true);
}

static void fill_piece(void *shared, size_t index, struct buffer *piece)
{
	struct printer printer = *(const struct printer *)shared;
	printer.out = piece;
	for (size_t i = index * ROOTS_IN_A_PIECE;
	     i < MIN((index + 1) * ROOTS_IN_A_PIECE, printer.roots->count); i++)
		printer.put_root(&printer, &printer.roots->items[i]);
	vector_free(&printer.scratch);
}

void sample_show_trees(const sample_root_list *roots, bool as_json, struct pool *pool,
                       struct output *out)
{
	struct json json = json_into(&out->pending);
	if (as_json)
		json_begin_array(&json, NULL);
	output_pieces(out, pool, divide_up(roots->count, ROOTS_IN_A_PIECE), fill_piece,
	              &(struct printer){roots, as_json ? put_json_root : put_text_root});
	json.has_items = roots->count > 0;
	if (as_json)
		json_end_array(&json);
}
