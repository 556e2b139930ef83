// cobertura.c: the XML that GitLab and Jenkins read. A package is a folder, and a class a source.
#include "writer/coverage/coverage.h"

#include "algo/sort.h"
#include "io/path.h"
#include "io/text.h"
#include "model/coverage/source_path.h"
#include "symbol/demangle.h"

#define MOST_HITS INT32_MAX // Jenkins reads more as 0.

struct class
{
	const struct coverage_source *source;
	struct span name, folder; // Relative to the root, if the source is below it.
	struct coverage_totals totals,
		folder_totals; // The second is set in a folder's first class.
	bool starts_folder, ends_folder;
};

static void put_attribute(struct buffer *out, const char *name, struct span value)
{
	buffer_printf(out, " %s=\"", name);
	text_put_markup(out, value);
	buffer_put_char(out, '"');
}

static double rate_of(struct coverage_ratio ratio)
{
	return ratio.total ? share_of(ratio.covered, ratio.total) : 1;
}

static void put_rates(struct buffer *out, const struct coverage_totals *totals)
{
	buffer_printf(out, " line-rate=\"%.6g\" branch-rate=\"%.6g\" complexity=\"0\"",
	              rate_of(totals->of[MEASURE_LINES]), rate_of(totals->of[MEASURE_BRANCHES]));
}

static void put_line(struct buffer *out, uint32_t line, uint64_t count,
                     struct coverage_ratio branches)
{
	buffer_put_string(out, "<line number=\"");
	buffer_put_decimal(out, line);
	buffer_put_string(out, "\" hits=\"");
	buffer_put_decimal(out, MIN(count, MOST_HITS));
	if (branches.total)
		buffer_printf(out, "\" branch=\"true\" condition-coverage=\"%u%% (%u/%u)",
		              (uint32_t)(branches.covered * 100 / branches.total),
		              (uint32_t)branches.covered, (uint32_t)branches.total);
	buffer_put_string(out, "\"/>");
}

// A method has only its first line, since GitLab takes 10 MiB at most. Jenkins wants no two with
// one name and signature, and symbols can share a readable name, so the symbol is the signature.
static void put_methods(const struct coverage_source *source, struct buffer *out)
{
	CLEANUP(memory_release)
	const struct coverage_function **functions = coverage_functions_by_line(source);
	CLEANUP(arena_free) struct arena arena = {0};
	for (size_t i = 0; i < source->functions.count; i++) {
		const struct coverage_function *function = functions[i];
		struct span name = demangle(&arena, function->name);
		buffer_put_string(out, "<method");
		put_attribute(out, "name", name);
		put_attribute(out, "signature",
		              span_equal(name, function->name) ? span_of("") : function->name);
		buffer_printf(out, " line-rate=\"%d\" branch-rate=\"1\" complexity=\"0\"><lines>",
		              function->count != 0);
		put_line(out, function->line, function->count, (struct coverage_ratio){0});
		buffer_put_string(out, "</lines></method>\n");
	}
}

static void put_class(void *shared, size_t index, struct buffer *out)
{
	const struct class *class = (const struct class *)shared + index;
	const struct coverage_source *source = class->source;
	if (class->starts_folder) {
		buffer_put_string(out, "<package");
		put_attribute(out, "name", class->folder);
		put_rates(out, &class->folder_totals);
		buffer_put_string(out, "><classes>\n");
	}
	buffer_put_string(out, "<class");
	put_attribute(out, "name", class->name);
	put_attribute(out, "filename", class->name);
	put_rates(out, &class->totals);
	buffer_put_string(out, ">\n<methods>\n");
	put_methods(source, out); // Before the lines: in GitLab, the last count of a line wins.
	buffer_put_string(out, "</methods>\n<lines>\n");
	for (size_t i = 0, next = 0; i < source->lines.count; i++) {
		const struct coverage_line *line = &source->lines.items[i];
		put_line(out, line->line, line->count,
		         coverage_take_branches(source, line->line, &next));
		buffer_put_char(out, '\n');
	}
	buffer_put_string(out, "</lines>\n</class>\n");
	if (class->ends_folder)
		buffer_put_string(out, "</classes></package>\n");
}

static struct class class_of(const struct coverage_source *source, const char *root)
{
	struct class class = {source, source_path_below(source->path, root), span_of(".")};
	const char *file = path_file_name(class.name.data);
	if (file > class.name.data + 1)
		class.folder = (struct span){class.name.data, (size_t)(file - class.name.data) - 1};
	class.totals = coverage_source_totals(source, false);
	// The format has no place for a branch on a line without a count.
	struct coverage_ratio *branches = &class.totals.of[MEASURE_BRANCHES];
	*branches = (struct coverage_ratio){0};
	for (size_t i = 0, next = 0; i < source->lines.count; i++) {
		struct coverage_ratio line =
			coverage_take_branches(source, source->lines.items[i].line, &next);
		branches->covered += line.covered;
		branches->total += line.total;
	}
	return class;
}

static int
order_classes(const void *first, const void *second)
{
	const struct class *a = first, *b = second;
	int order = span_compare(a->folder, b->folder);
	return order ? order : span_compare(a->source->path, b->source->path);
}

static void put_head(struct buffer *out, const struct coverage_totals *totals, const char *root)
{
	buffer_put_string(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage");
	put_rates(out, totals);
	static const enum coverage_measure measures[] = {MEASURE_LINES, MEASURE_BRANCHES};
	for (size_t i = 0; i < COUNT_OF(measures); i++) {
		const char *name = coverage_measure_name(measures[i]);
		buffer_printf(out, " %s-covered=\"", name);
		buffer_put_decimal(out, totals->of[measures[i]].covered);
		buffer_printf(out, "\" %s-valid=\"", name);
		buffer_put_decimal(out, totals->of[measures[i]].total);
		buffer_put_char(out, '"');
	}
	buffer_put_string(out, " timestamp=\"0\" version=\"proftool " PROFTOOL_VERSION_STRING
	                       "\">\n<sources><source>");
	text_put_markup(out, span_of(root));
	buffer_put_string(out, "</source></sources>\n<packages>\n");
}

void cobertura_write(const struct coverage *coverage, const char *root, struct pool *pool,
                     struct output *out)
{
	CLEANUP(memory_release)
	struct class *classes = memory_alloc(coverage->sources.count, sizeof *classes);
	size_t count = 0;
	for (size_t i = 0; i < coverage->sources.count; i++)
		if (coverage_source_has_records(&coverage->sources.items[i]))
			classes[count++] = class_of(&coverage->sources.items[i], root);
	STABLE_SORT(classes, count, order_classes);

	struct coverage_totals totals = {0};
	for (size_t i = 0, first = 0; i < count; i++) {
		classes[i].starts_folder = i == first;
		classes[i].ends_folder =
			i + 1 == count || !span_equal(classes[i].folder, classes[i + 1].folder);
		coverage_totals_add(&classes[first].folder_totals, &classes[i].totals);
		coverage_totals_add(&totals, &classes[i].totals);
		if (classes[i].ends_folder)
			first = i + 1;
	}
	put_head(&out->pending, &totals, root);
	output_pieces(out, pool, count, put_class, classes);
	buffer_put_string(&out->pending, "</packages>\n</coverage>\n");
}
