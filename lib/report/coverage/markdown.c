// markdown.c: a comment for a pull request.
#include "report/coverage/coverage.h"

#include "algo/sort.h"
#include "io/text.h"
#include "model/coverage/source_path.h"
#include <inttypes.h>

// GitHub takes 65,536 characters in a comment.
#define MOST_ROWS ((size_t)100)
#define MOST_RANGES ((size_t)10)

static const char *const titles[MEASURES] = {[MEASURE_LINES] = "Lines",
                                             [MEASURE_FUNCTIONS] = "Functions",
                                             [MEASURE_REGIONS] = "Regions",
                                             [MEASURE_BRANCHES] = "Branches",
                                             [MEASURE_MCDC] = "MC/DC outcomes"};

static void put_ratio(struct buffer *out, struct coverage_ratio ratio)
{
	if (ratio.total)
		buffer_printf(out, " %.2f%% (%" PRIu64 " of %" PRIu64 ") |",
		              coverage_percent(ratio), ratio.covered, ratio.total);
	else
		buffer_put_string(out, " - |");
}

static void put_change(struct buffer *out, struct coverage_ratio before,
                       struct coverage_ratio after)
{
	if (before.total && after.total)
		buffer_printf(out, " %+.2f |", coverage_percent(after) - coverage_percent(before));
	else
		buffer_put_string(out, " - |");
}

static void put_ranges(struct buffer *out, const line_ranges *ranges)
{
	for (size_t i = 0; i < MIN(ranges->count, MOST_RANGES); i++) {
		buffer_printf(out, "%s %u", i ? "," : "", ranges->items[i].first);
		if (ranges->items[i].last > ranges->items[i].first)
			buffer_printf(out, "-%u", ranges->items[i].last);
	}
	if (ranges->count > MOST_RANGES)
		buffer_printf(out, " and %zu more", ranges->count - MOST_RANGES);
	buffer_put_string(out, " |");
}

static void put_verdicts(const struct coverage_report *report, struct buffer *out)
{
	for (size_t i = 0; i < MIN(report->verdicts.count, MOST_ROWS); i++) {
		const struct gate_verdict *verdict = &report->verdicts.items[i];
		buffer_put_string(out, verdict->passed ? "- Passed: " : "- **Failed:** ");
		if (verdict->subject.size) {
			text_put_markdown_code(out, verdict->subject);
			buffer_put_string(out, ": ");
		}
		buffer_printf(out, "%s.\n", verdict->text);
	}
	if (report->verdicts.count > MOST_ROWS)
		buffer_printf(out, "- and %zu more.\n", report->verdicts.count - MOST_ROWS);
	buffer_put_string(out, report->verdicts.count ? "\n" : "");
}

static void put_totals(const struct coverage *coverage, const struct coverage_totals *counted,
                       struct buffer *out)
{
	struct coverage_totals whole = coverage_totals(coverage, false);
	buffer_printf(
		out, "| |%s All files |%s\n| --- |%s ---: |%s\n",
		coverage->has_patch ? " Changed |" : "", coverage->has_baseline ? " Change |" : "",
		coverage->has_patch ? " ---: |" : "", coverage->has_baseline ? " ---: |" : "");
	for (size_t measure = 0; measure < MEASURES; measure++) {
		if (!titles[measure] || !whole.of[measure].total)
			continue;
		buffer_printf(out, "| %s |", titles[measure]);
		if (coverage->has_patch)
			put_ratio(out, counted->of[measure]);
		put_ratio(out, whole.of[measure]);
		if (coverage->has_baseline)
			put_change(out, coverage->baseline.of[measure], whole.of[measure]);
		buffer_put_char(out, '\n');
	}
}

static void put_row(const struct coverage_report *report, const struct coverage_source *source,
                    struct buffer *out)
{
	const struct coverage *coverage = report->coverage;
	struct coverage_totals totals = coverage_source_totals(source, coverage->has_patch);
	buffer_put_string(out, "| ");
	text_put_markdown_code(out, source_path_below(source->path, report->root));
	buffer_put_string(out, " |");
	put_ratio(out, totals.of[MEASURE_LINES]);
	put_ratio(out, totals.of[MEASURE_BRANCHES]);
	CLEANUP(vector_free) line_ranges gaps = {0};
	coverage_find_gaps(source, coverage->has_patch, &gaps);
	put_ranges(out, &gaps);
	if (coverage->has_baseline) {
		put_change(out, source->baseline.of[MEASURE_LINES],
		           coverage_source_totals(source, false).of[MEASURE_LINES]);
		put_ranges(out, &source->lost);
	}
	buffer_put_char(out, '\n');
}

// Those that lost lines come first, and then those with the most lines that never ran.
static void put_sources(const struct coverage_report *report, struct buffer *out)
{
	const struct coverage *coverage = report->coverage;
	CLEANUP(vector_free) VECTOR(struct sort_item) rows = {0};
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *source = &coverage->sources.items[i];
		struct coverage_totals whole = coverage_source_totals(source, false);
		struct coverage_ratio lines =
			coverage_source_totals(source, coverage->has_patch).of[MEASURE_LINES];
		uint64_t rank =
			(uint64_t)(source->lost.count > 0) << 63 | (lines.total - lines.covered);
		if (lines.total ||
		    (coverage->has_baseline && coverage_source_has_moved(source, &whole)))
			*vector_push(&rows) = (struct sort_item){~rank, (uint32_t)i};
	}
	if (!rows.count)
		return;
	sort_by_key(rows.items, rows.count);
	buffer_printf(out,
	              "\n| File | %s | Branches | Never run |%s\n| --- | ---: | ---: | --- |%s\n",
	              coverage->has_patch ? "Changed lines" : "Lines",
	              coverage->has_baseline ? " Change | No longer run |" : "",
	              coverage->has_baseline ? " ---: | --- |" : "");
	for (size_t i = 0; i < MIN(rows.count, MOST_ROWS); i++)
		put_row(report, &coverage->sources.items[rows.items[i].index], out);
	if (rows.count > MOST_ROWS)
		buffer_printf(out, "\n%zu more files are not listed.\n", rows.count - MOST_ROWS);
}

static void put_paths(const struct coverage_report *report, const char *title,
                      const span_list *paths, struct buffer *out)
{
	if (!paths->count)
		return;
	buffer_printf(out, "\n%s:", title);
	for (size_t i = 0; i < MIN(paths->count, MOST_ROWS); i++) {
		buffer_put_string(out, i ? ", " : " ");
		text_put_markdown_code(out, source_path_below(paths->items[i], report->root));
	}
	if (paths->count > MOST_ROWS)
		buffer_printf(out, " and %zu more", paths->count - MOST_ROWS);
	buffer_put_string(out, ".\n");
}

void coverage_write_markdown(const struct coverage_report *report, struct output *out)
{
	const struct coverage *coverage = report->coverage;
	struct coverage_totals counted = coverage_totals(coverage, coverage->has_patch);
	struct coverage_ratio lines = counted.of[MEASURE_LINES];
	if (lines.total)
		buffer_printf(&out->pending, "### Coverage: %.2f%% of the %slines\n\n",
		              coverage_percent(lines), coverage->has_patch ? "changed " : "");
	else
		buffer_printf(&out->pending, "### Coverage%s\n\n",
		              coverage->has_patch ? ": the patch changes no code that is measured"
		                                  : "");
	put_verdicts(report, &out->pending);
	put_totals(coverage, &counted, &out->pending);
	put_sources(report, &out->pending);
	put_paths(report, "Changed, but without coverage data", &coverage->unmeasured,
	          &out->pending);
	put_paths(report, "Only in the baseline", &coverage->gone, &out->pending);
}
