#include "report/diff/diff.h"

#include "io/text.h"
#include <inttypes.h>

static const struct heading {
	const char *title, *colour;
} headings[DIFF_CLASSES] = {
	[DIFF_CHANGED] = {"Changed in shape", COLOUR_YELLOW},
	[DIFF_REMOVED] = {"Removed", COLOUR_RED},
	[DIFF_ADDED] = {"Added", COLOUR_GREEN},
	[DIFF_NO_LONGER_RUN] = {"No longer run", COLOUR_RED},
	[DIFF_NEWLY_RUN] = {"Newly run", COLOUR_GREEN},
	[DIFF_REMAPPED] = {"Matched by remapping", COLOUR_CYAN},
	[DIFF_MOVED] = {"Moved in share", COLOUR_CYAN},
};

// What sets the two layouts apart.
struct style {
	void (*put_name)(struct buffer *out, struct span name);
	const char *before_title, *after_title, *columns;
	const char *row_start, *between, *row_end;
	int width;
};

static void put_share(const struct style *style, const struct view *view,
                      const struct view_function *function, struct buffer *out)
{
	if (function)
		buffer_printf(out, "%*.3f%%", MAX(style->width - 1, 0), diff_share(view, function));
	else
		buffer_printf(out, "%*s", style->width, "-");
	buffer_put_string(out, style->between);
}

static void put_row(const struct diff *diff, const struct style *style, enum diff_class class,
                    const struct diff_item *item, struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer scratch = {0};
	double move = diff_share(diff->test, item->test) - diff_share(diff->base, item->base);
	bool coloured = diff->options->colour && move != 0;
	buffer_put_string(out, style->row_start);
	put_share(style, diff->base, item->base, out);
	put_share(style, diff->test, item->test, out);
	buffer_printf(out, "%s%+*.3f%s%s",
	              colour_if(coloured, move > 0 ? COLOUR_GREEN : COLOUR_RED), style->width, move,
	              colour_if(coloured, COLOUR_OFF), style->between);
	if (class == DIFF_REMAPPED) {
		style->put_name(out, diff_name(diff, item->base, &scratch));
		buffer_put_string(out, " -> ");
	}
	style->put_name(out, diff_name(diff, diff_subject(item), &scratch));
	buffer_put_string(out, style->row_end);
}

static void put_lists(const struct diff *diff, const struct style *style, struct output *out)
{
	for (enum diff_class class = 0; class < DIFF_CLASSES; class ++) {
		const struct diff_list *list = &diff->lists[class];
		if (!list->count)
			continue;
		bool coloured = diff->options->colour;
		buffer_printf(&out->pending, "\n%s%s%s%s: %" PRIu64 " function%s",
		              style->before_title, colour_if(coloured, headings[class].colour),
		              headings[class].title, colour_if(coloured, COLOUR_OFF), list->count,
		              list->count > 1 ? "s" : "");
		if (list->items.count < list->count)
			buffer_printf(&out->pending, " (top %zu shown)", list->items.count);
		buffer_printf(&out->pending, "%s%s", style->after_title, style->columns);
		for (size_t i = 0; i < list->items.count; i++) {
			put_row(diff, style, class, &list->items.items[i], &out->pending);
			output_drain(out);
		}
	}
}

static void put_side(const struct style *style, const char *label, const char *path,
                     const struct view *view, struct buffer *out)
{
	buffer_put_string(out, label);
	style->put_name(out, span_of(path));
	buffer_printf(out, " (functions: %zu, ran: %zu, %s: %" PRIu64 ")\n", view->num_functions,
	              view->num_ran, view->provider->unit, view->weight);
}

void diff_write_text(const struct diff *diff, struct output *out)
{
	static const struct style style = {
		.put_name = text_put_printable,
		.before_title = "",
		.after_title = "\n",
		.columns = "      base      test      move  function\n",
		.row_start = "  ",
		.between = "  ",
		.row_end = "\n",
		.width = 8,
	};
	const struct diff_options *options = diff->options;
	const char *off = colour_if(options->colour, COLOUR_OFF);
	put_side(&style, "Base:    ", options->base_path, diff->base, &out->pending);
	put_side(&style, "Test:    ", options->test_path, diff->test, &out->pending);
	buffer_printf(&out->pending,
	              "Overlap: %s%.3f%%%s\nStale:   %s%.3f%%%s of the base's weight\n",
	              colour_if(options->colour,
	                        *diff->misses[DIFF_MIN_OVERLAP] ? COLOUR_RED : COLOUR_BOLD),
	              diff->overlap, off,
	              colour_if(options->colour,
	                        *diff->misses[DIFF_MAX_STALE] ? COLOUR_RED : COLOUR_BOLD),
	              diff->stale, off);
	put_lists(diff, &style, out);
}

void diff_write_markdown(const struct diff *diff, struct output *out)
{
	static const struct style style = {
		.put_name = text_put_markdown_code,
		.before_title = "#### ",
		.after_title = "\n\n",
		.columns = "| base | test | move | function |\n| ---: | ---: | ---: | --- |\n",
		.row_start = "| ",
		.between = " | ",
		.row_end = " |\n",
	};
	buffer_printf(&out->pending, "### Profile diff: %.3f%% overlap, %.3f%% stale\n\n",
	              diff->overlap, diff->stale);
	for (size_t gate = 0; gate < DIFF_GATES; gate++)
		if (*diff->misses[gate])
			buffer_printf(&out->pending, "**Failed:** %s.\n\n", diff->misses[gate]);
	put_side(&style, "- Base: ", diff->options->base_path, diff->base, &out->pending);
	put_side(&style, "- Test: ", diff->options->test_path, diff->test, &out->pending);
	put_lists(diff, &style, out);
}
