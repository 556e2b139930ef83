#include "report/coverage/coverage.h"

#include "io/text.h"
#include "model/coverage/source_path.h"
#include <inttypes.h>

void coverage_find_gaps(const struct coverage_source *source, bool only_changed, line_ranges *gaps)
{
	bool is_in_gap = false;
	for (size_t i = 0; i < source->lines.count; i++) {
		const struct coverage_line *line = &source->lines.items[i];
		bool is_missed = !line->count &&
		                 (!only_changed || line_ranges_hold(&source->changed, line->line));
		if (is_missed)
			line_ranges_add(gaps, is_in_gap ? line[-1].line : line->line, line->line);
		is_in_gap = is_missed;
	}
}

// Where an editor finds the file.
static void put_place(const struct coverage_report *report, const struct coverage_source *source,
                      uint32_t line, struct buffer *out)
{
	text_put_printable(out,
	                   source_path_below(span_of(coverage_source_place(source)), report->root));
	buffer_printf(out, ":%u: ", line);
}

static void put_ranges(const struct coverage_report *report, const struct coverage_source *source,
                       const line_ranges *ranges, const char *text, struct buffer *out)
{
	for (size_t i = 0; i < ranges->count; i++) {
		struct line_range range = ranges->items[i];
		put_place(report, source, range.first, out);
		buffer_put_string(out, text);
		if (range.last > range.first)
			buffer_printf(out, ", to line %u", range.last);
		buffer_put_char(out, '\n');
	}
}

static void put_lost_lines(const struct coverage_report *report, struct output *out)
{
	for (size_t i = 0; i < report->coverage->sources.count; i++) {
		const struct coverage_source *source = &report->coverage->sources.items[i];
		put_ranges(report, source, &source->lost, "no longer run", &out->pending);
		output_drain(out);
	}
}

static void put_untaken_branches(const struct coverage_report *report,
                                 const struct coverage_source *source, struct buffer *out)
{
	for (size_t next = 0; next < source->branches.count;) {
		uint32_t line = source->branches.items[next].line;
		struct coverage_ratio ratio = coverage_take_branches(source, line, &next);
		if (ratio.covered == ratio.total ||
		    (report->coverage->has_patch && !line_ranges_hold(&source->changed, line)))
			continue;
		put_place(report, source, line, out);
		buffer_printf(out, "%" PRIu64 " of %" PRIu64 " branches never taken\n",
		              ratio.total - ratio.covered, ratio.total);
	}
}

void coverage_write_gaps(const struct coverage_report *report, bool lists_branches,
                         struct output *out)
{
	for (size_t i = 0; i < report->coverage->sources.count; i++) {
		const struct coverage_source *source = &report->coverage->sources.items[i];
		CLEANUP(vector_free) line_ranges gaps = {0};
		coverage_find_gaps(source, report->coverage->has_patch, &gaps);
		put_ranges(report, source, &gaps, "never run", &out->pending);
		if (lists_branches)
			put_untaken_branches(report, source, &out->pending);
		output_drain(out);
	}
	put_lost_lines(report, out);
}

static void put_ratio(struct buffer *out, struct coverage_ratio ratio)
{
	CLEANUP(buffer_free) struct buffer cell = {0};
	if (ratio.total)
		buffer_printf(&cell, "%" PRIu64 "/%" PRIu64 " %6.2f%%", ratio.covered, ratio.total,
		              coverage_percent(ratio));
	buffer_printf(out, "%24s", cell.size ? buffer_string(&cell) : "-");
}

static void put_change(struct buffer *out, struct span name, const struct coverage_totals *before,
                       const struct coverage_totals *after)
{
	struct coverage_ratio old = before->of[MEASURE_LINES], new = after->of[MEASURE_LINES];
	put_ratio(out, old);
	put_ratio(out, new);
	if (old.total && new.total)
		buffer_printf(out, "%+10.2f  ", coverage_percent(new) - coverage_percent(old));
	else
		buffer_printf(out, "%10s  ", old.total ? "gone" : "new");
	text_put_printable(out, name);
	buffer_put_char(out, '\n');
}

void coverage_write_changes(const struct coverage_report *report, struct output *out)
{
	const struct coverage *coverage = report->coverage;
	buffer_printf(&out->pending, "\n%24s%24s%10s  File\n", "Lines in the baseline", "Lines now",
	              "Change");
	struct coverage_totals sum = {0};
	bool has_lost_lines = false;
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *source = &coverage->sources.items[i];
		struct coverage_totals totals = coverage_source_totals(source, false);
		coverage_totals_add(&sum, &totals);
		has_lost_lines |= source->lost.count > 0;
		if (coverage_source_has_moved(source, &totals))
			put_change(&out->pending, source_path_below(source->path, report->root),
			           &source->baseline, &totals);
		output_drain(out);
	}
	for (size_t i = 0; i < coverage->gone.count; i++) {
		buffer_printf(&out->pending, "%58s  ", "gone");
		text_put_printable(&out->pending,
		                   source_path_below(coverage->gone.items[i], report->root));
		buffer_put_char(&out->pending, '\n');
	}
	put_change(&out->pending, span_of("(all files)"), &coverage->baseline, &sum);
	if (has_lost_lines)
		buffer_put_string(&out->pending, "\nUnchanged lines that lost their coverage:\n");
	put_lost_lines(report, out);
}
