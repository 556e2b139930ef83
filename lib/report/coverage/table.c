#include "report/coverage/table.h"

#include "io/path.h"
#include "io/text.h"
#include "model/coverage/source_path.h"
#include <inttypes.h>

#define NARROWEST_NAME 25
#define FAIR_PERCENT 80

// Total, missed and percentage.
struct column_group {
	enum coverage_measure measure;
	const char *titles[3];
	int widths[3];
};

struct layout {
	const char *name_title;
	bool is_of_functions;
	struct column_group groups[MEASURES + 1]; // Ends with a zeroed one.
};

static const struct layout file_layout = {
	"Filename",
	.groups = {
		{MEASURE_REGIONS, {"Regions", "Missed Regions", "Cover"}, {12, 18, 10}},
		{MEASURE_FUNCTIONS, {"Functions", "Missed Functions", "Executed"}, {12, 18, 10}},
		{MEASURE_INSTANTIATIONS,
                 {"Instantiations", "Missed Insts.", "Executed"},
                 {16, 16, 10}},
		{MEASURE_LINES, {"Lines", "Missed Lines", "Cover"}, {12, 18, 10}},
		{MEASURE_BRANCHES, {"Branches", "Missed Branches", "Cover"}, {12, 18, 10}},
		{MEASURE_MCDC, {"MC/DC Conditions", "Missed Conditions", "Cover"}, {20, 21, 10}},
	}};

static const char *const outcome_titles[] = {"MC/DC Outcomes", "Missed Outcomes", "Cover"};

static const struct layout function_layout = {
	"Name", .is_of_functions = true,
	.groups = {
		{MEASURE_REGIONS, {"Regions", "Miss", "Cover"}, {10, 8, 8}},
		{MEASURE_LINES, {"Lines", "Miss", "Cover"}, {10, 8, 8}},
		{MEASURE_BRANCHES, {"Branches", "Miss", "Cover"}, {10, 8, 8}},
		{MEASURE_MCDC, {"MC/DC Conditions", "Miss", "Cover"}, {20, 8, 8}},
	}};

void style_begin(struct buffer *out, struct text_style style, enum text_colour colour)
{
	if (style.has_colour && colour)
		buffer_printf(out, "\033[0;%dm", (int)colour);
}

void style_end(struct buffer *out, struct text_style style, enum text_colour colour)
{
	if (style.has_colour && colour)
		buffer_put_string(out, COLOUR_OFF);
}

void style_put(struct buffer *out, struct text_style style, enum text_colour colour,
               struct span text)
{
	style_begin(out, style, colour);
	for (struct span piece; style.is_terminal && text.size;) {
		bool has_tab = span_split(&text, '\t', &piece);
		text_put_printable(out, piece);
		buffer_put_repeated(out, '\t', has_tab);
	}
	buffer_put_span(out, text);
	style_end(out, style, colour);
}

struct drawing {
	const struct coverage_table *table;
	const struct layout *layout;
	struct buffer *out;
	size_t width;
};

static enum text_colour colour_of(struct coverage_ratio ratio)
{
	if (ratio.covered == ratio.total)
		return TEXT_GREEN;
	return coverage_percent(ratio) >= FAIR_PERCENT ? TEXT_YELLOW : TEXT_RED;
}

static bool is_shown(const struct drawing *d, const struct column_group *group)
{
	return d->table->shows[group->measure] ||
	       (d->layout->is_of_functions && group->measure == MEASURE_REGIONS);
}

static void put_name(struct drawing *d, struct span name)
{
	style_put(d->out, d->table->style, TEXT_PLAIN, name);
	buffer_put_repeated(d->out, ' ',
	                    d->table->name_width - MIN(name.size, d->table->name_width));
}

static void put_file_name(struct drawing *d, struct span name)
{
	CLEANUP(buffer_free) struct buffer clean = {0};
	source_path_put_plain(&clean, name);
	if (span_ends_with(name, span_of("/")) &&
	    !span_ends_with(buffer_span(&clean), span_of("/")))
		buffer_put_char(&clean, '/');
	put_name(d, buffer_span(&clean));
}

// As in llvm-cov, branches and conditions take the colour of the lines.
static void put_cells(struct drawing *d, const struct column_group *group,
                      const struct coverage_totals *totals)
{
	struct text_style style = d->table->style;
	enum coverage_measure measure = group->measure;
	struct coverage_ratio ratio = totals->of[measure];
	bool follows_lines = measure == MEASURE_BRANCHES || measure == MEASURE_MCDC;
	bool counts_functions = measure == MEASURE_FUNCTIONS || measure == MEASURE_INSTANTIATIONS;
	enum text_colour colour = colour_of(follows_lines ? totals->of[MEASURE_LINES] : ratio);
	buffer_printf(d->out, "%*" PRIu64, group->widths[0], ratio.total);
	style_begin(d->out, style, counts_functions ? TEXT_PLAIN : colour);
	buffer_printf(d->out, "%*" PRIu64, group->widths[1], ratio.total - ratio.covered);
	style_end(d->out, style, counts_functions ? TEXT_PLAIN : colour);
	if (d->layout->is_of_functions) {
		colour = colour_of(ratio);
	} else if (!ratio.total) {
		buffer_printf(d->out, "%*s", group->widths[2], "-");
		return;
	}
	style_begin(d->out, style, colour);
	buffer_printf(d->out, "%*.2f%%", group->widths[2] - 1, coverage_percent(ratio));
	style_end(d->out, style, colour);
}

static void put_row(struct drawing *d, const struct coverage_row *row)
{
	(d->layout->is_of_functions ? put_name : put_file_name)(d, row->name);
	for (const struct column_group *group = d->layout->groups; *group->titles; group++)
		if (is_shown(d, group))
			put_cells(d, group, &row->totals);
	buffer_put_char(d->out, '\n');
}

static void put_rule(struct drawing *d)
{
	buffer_put_repeated(d->out, '-', d->width);
	buffer_put_char(d->out, '\n');
}

static const char *const *titles_of(const struct coverage_table *table,
                                    const struct column_group *group)
{
	return table->counts_outcomes && group->measure == MEASURE_MCDC ? outcome_titles
	                                                                : group->titles;
}

static struct drawing put_header(struct coverage_table *table, const struct layout *layout,
                                 const struct coverage_row *rows, size_t count, struct buffer *out)
{
	table->name_width = MAX(table->name_width, NARROWEST_NAME);
	for (size_t i = 0; i < count; i++)
		table->name_width = MAX(table->name_width, rows[i].name.size);
	struct drawing d = {table, layout, out};
	size_t start = out->size;
	put_name(&d, span_of(layout->name_title));
	for (const struct column_group *group = layout->groups; *group->titles; group++)
		for (size_t i = 0; i < COUNT_OF(group->titles) && is_shown(&d, group); i++)
			buffer_printf(out, "%*s", group->widths[i], titles_of(table, group)[i]);
	d.width = out->size - start;
	buffer_put_char(out, '\n');
	put_rule(&d);
	return d;
}

static void put_total(struct drawing *d, const struct coverage_row *rows, size_t count,
                      const char *name)
{
	struct coverage_row total = {span_of(name)};
	for (size_t i = 0; i < count; i++)
		coverage_totals_add(&total.totals, &rows[i].totals);
	put_rule(d);
	put_row(d, &total);
}

static bool is_set_apart(const struct coverage_table *table, const struct coverage_row *row)
{
	return table->sets_apart_rows_without_functions && !row->totals.of[MEASURE_FUNCTIONS].total;
}

void coverage_table_put(struct coverage_table *table, const struct coverage_row *rows, size_t count,
                        const char *total, struct buffer *out)
{
	struct drawing d = put_header(table, &file_layout, rows, count, out);
	for (size_t i = 0; i < count; i++)
		if (!is_set_apart(table, &rows[i]))
			put_row(&d, &rows[i]);
	const char *heading = "\nFiles which contain no functions:\n";
	for (size_t i = 0; i < count; i++) {
		if (!is_set_apart(table, &rows[i]))
			continue;
		buffer_put_string(out, heading);
		heading = "";
		put_row(&d, &rows[i]);
	}
	put_total(&d, rows, count, total);
}

void coverage_table_put_functions(struct coverage_table *table, const struct coverage_row *rows,
                                  size_t count, struct buffer *out)
{
	struct drawing d = put_header(table, &function_layout, rows, count, out);
	for (size_t i = 0; i < count; i++)
		put_row(&d, &rows[i]);
	if (count)
		put_total(&d, rows, count, "TOTAL");
}

void coverage_rows_shorten(struct coverage_row *rows, size_t count)
{
	size_t shared = count > 1 ? SIZE_MAX : 0;
	for (size_t i = 1; i < count; i++)
		shared = MIN(shared, path_shared_folders(rows[0].name.data, rows[i].name.data));
	for (size_t i = 0; i < count; i++)
		rows[i].name = span_from(rows[i].name, shared);
}
