#include "report/diff/diff.h"

#include "io/text.h"
#include <inttypes.h>
#include <math.h>

static const struct heading {
	const char *title, *colour;
} headings[DIFF_CLASSES] = {
	[DIFF_CHANGED] = {"Changed in shape", COLOUR_YELLOW},
	[DIFF_REMOVED] = {"Removed", COLOUR_RED},
	[DIFF_ADDED] = {"Added", COLOUR_GREEN},
	[DIFF_NO_LONGER_RUN] = {"No longer run", COLOUR_RED},
	[DIFF_NEWLY_RUN] = {"Newly run", COLOUR_GREEN},
	[DIFF_REMAPPED] = {"Matched by remapping", COLOUR_CYAN},
	[DIFF_INLINED] = {"Inlined on one side", COLOUR_CYAN},
	[DIFF_MOVED] = {"Moved in share", COLOUR_CYAN},
	[DIFF_TOP] = {"Top", COLOUR_CYAN},
	[DIFF_NEVER_RUN] = {"Never run in the base", COLOUR_RED},
};

// What sets the two layouts apart.
struct style {
	void (*put_name)(struct buffer *out, struct span name);
	const char *before_title, *after_title;
	const char *row_start, *between, *row_end;
	int width;
	bool rules_columns;
};

static void put_cell(const struct style *style, const char *text, struct buffer *out)
{
	buffer_printf(out, "%*s%s", style->width, text, style->between);
}

static void put_percent(const struct style *style, double percent, struct buffer *out)
{
	buffer_printf(out, "%*.3f%%%s", MAX(style->width - 1, 0), percent, style->between);
}

static void put_share(const struct style *style, const struct view_choice *side,
                      const struct view_function *function, struct buffer *out)
{
	if (function)
		put_percent(style, diff_share(side, function), out);
	else
		put_cell(style, "-", out);
}

// With a rule, each title is that.
static void put_columns(const struct diff *diff, const struct style *style, enum diff_class class,
                        const char *rule, struct buffer *out)
{
	bool has_counts = !diff->test.view->is_program;
	const char *const titles[] = {"base", has_counts ? "test" : NULL,
	                              has_counts ? "move" : NULL,
	                              diff_is_table(class) ? "running" : NULL};
	buffer_put_string(out, style->row_start);
	for (size_t i = 0; i < COUNT_OF(titles); i++)
		if (titles[i])
			put_cell(style, rule ? rule : titles[i], out);
	buffer_printf(out, "%s%s", rule ? "---" : "function", style->row_end);
}

static void put_test_and_move(const struct diff *diff, const struct style *style,
                              const struct diff_item *item, struct buffer *out)
{
	double move = diff_share(&diff->test, item->test) - diff_share(&diff->base, item->base);
	bool coloured = diff->options->colour && move != 0;
	put_share(style, &diff->test, item->test, out);
	buffer_printf(out, "%s%+*.3f%s%s",
	              colour_if(coloured, move > 0 ? COLOUR_GREEN : COLOUR_RED), style->width, move,
	              colour_if(coloured, COLOUR_OFF), style->between);
}

static void put_row(const struct diff *diff, const struct style *style, enum diff_class class,
                    const struct diff_item *item, double running, struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer scratch = {0};
	buffer_put_string(out, style->row_start);
	put_share(style, &diff->base, item->base, out);
	if (!diff->test.view->is_program)
		put_test_and_move(diff, style, item, out);
	if (diff_is_table(class))
		put_percent(style, running, out);
	if (class == DIFF_REMAPPED) {
		style->put_name(out, diff_name(diff, item->base, &scratch));
		buffer_put_string(out, " -> ");
	}
	style->put_name(out, diff_name(diff, diff_subject(item), &scratch));
	buffer_put_string(out, style->row_end);
}

static void put_lists(const struct diff *diff, const struct style *style, struct output *out)
{
	bool only_tables = diff_wants(diff, DIFF_TOP) || diff_wants(diff, DIFF_NEVER_RUN);
	for (enum diff_class class = only_tables ? DIFF_TOP : 0; class < DIFF_CLASSES; class ++) {
		const struct diff_list *list = &diff->lists[class];
		if (only_tables ? !diff_wants(diff, class) : !list->count)
			continue;
		bool coloured = diff->options->colour;
		buffer_printf(&out->pending, "\n%s%s%s%s: %" PRIu64 " function%s",
		              style->before_title, colour_if(coloured, headings[class].colour),
		              headings[class].title, colour_if(coloured, COLOUR_OFF), list->count,
		              list->count == 1 ? "" : "s");
		if (list->items.count < list->count)
			buffer_printf(&out->pending, " (top %zu shown)", list->items.count);
		buffer_put_string(&out->pending, style->after_title);
		put_columns(diff, style, class, NULL, &out->pending);
		if (style->rules_columns)
			put_columns(diff, style, class, "---:", &out->pending);
		double running = 0;
		for (size_t i = 0; i < list->items.count; i++) {
			running += list->items.items[i].rank;
			put_row(diff, style, class, &list->items.items[i], running, &out->pending);
			output_drain(out);
		}
	}
}

static void put_side(const struct style *style, const char *label, const char *path,
                     const struct view_choice *side, struct buffer *out)
{
	buffer_put_string(out, label);
	style->put_name(out, span_of(path));
	view_put_summary(out, side);
}

static void put_figures(const struct diff *diff, struct buffer *out)
{
	static const char *const words[DIFF_GATES][2] = {
		[DIFF_MIN_OVERLAP] = {"Overlap: ", ""},
		[DIFF_MAX_STALE] = {"Stale:   ", " of the base's weight"},
		[DIFF_MAX_UNTRAINED] = {"Untrained: ", " of the test's weight"},
	};
	bool coloured = diff->options->colour;
	for (size_t gate = 0; gate < DIFF_GATES; gate++)
		if (gate == DIFF_MAX_UNTRAINED ? diff->figures[gate] > 0
		                               : !isnan(diff->figures[gate]))
			buffer_printf(
				out, "%s%s%.3f%%%s%s\n", words[gate][0],
				colour_if(coloured, *diff->misses[gate] ? COLOUR_RED : COLOUR_BOLD),
				diff->figures[gate], colour_if(coloured, COLOUR_OFF),
				words[gate][1]);
}

void diff_write_text(const struct diff *diff, struct output *out)
{
	static const struct style style = {
		.put_name = text_put_printable,
		.before_title = "",
		.after_title = "\n",
		.row_start = "  ",
		.between = "  ",
		.row_end = "\n",
		.width = 8,
	};
	const struct diff_options *options = diff->options;
	put_side(&style, "Base:    ", options->base_path, &diff->base, &out->pending);
	put_side(&style, "Test:    ", options->test_path, &diff->test, &out->pending);
	put_figures(diff, &out->pending);
	put_lists(diff, &style, out);
}

void diff_write_markdown(const struct diff *diff, struct output *out)
{
	static const struct style style = {
		.put_name = text_put_markdown_code,
		.before_title = "#### ",
		.after_title = "\n\n",
		.row_start = "| ",
		.between = " | ",
		.row_end = " |\n",
		.rules_columns = true,
	};
	const double *figures = diff->figures;
	if (diff->test.view->is_program)
		buffer_printf(&out->pending, "### Profile diff: %.3f%% stale\n\n",
		              figures[DIFF_MAX_STALE]);
	else
		buffer_printf(
			&out->pending,
			"### Profile diff: %.3f%% overlap, %.3f%% stale, %.3f%% untrained\n\n",
			figures[DIFF_MIN_OVERLAP], figures[DIFF_MAX_STALE],
			figures[DIFF_MAX_UNTRAINED]);
	for (size_t gate = 0; gate < DIFF_GATES; gate++)
		if (*diff->misses[gate])
			buffer_printf(&out->pending, "**Failed:** %s.\n\n", diff->misses[gate]);
	put_side(&style, "- Base: ", diff->options->base_path, &diff->base, &out->pending);
	put_side(&style, "- Test: ", diff->options->test_path, &diff->test, &out->pending);
	put_lists(diff, &style, out);
}
