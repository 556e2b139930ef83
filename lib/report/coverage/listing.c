#include "report/coverage/coverage.h"

#include "io/text.h"
#include "model/coverage/source_path.h"
#include <inttypes.h>

static void put_branches(const struct coverage_source *source, uint32_t line, size_t *next,
                         struct buffer *out)
{
	size_t first = *next;
	struct coverage_ratio ratio = coverage_take_branches(source, line, next);
	if (!ratio.total)
		return;
	buffer_printf(out, "%5s|%7s|  %" PRIu64 " of %" PRIu64 " branches taken:", "", "",
	              ratio.covered, ratio.total);
	for (size_t i = first; i < *next; i++) {
		const struct coverage_branch *branch = &source->branches.items[i];
		if (branch->line == line && !(branch->flags & BRANCH_IGNORED))
			buffer_printf(out, " %" PRIu64, branch->count);
	}
	buffer_put_char(out, '\n');
}

static void put_source(const struct coverage_source *source, struct lines text, bool only_changed,
                       bool lists_branches, struct output *out)
{
	text_put_printable(&out->pending, source->path);
	buffer_put_string(&out->pending, ":\n");
	size_t next_line = 0, next_branch = 0;
	for (struct span line; lines_next(&text, &line); output_drain(out)) {
		uint32_t number = (uint32_t)text.number;
		while (next_line < source->lines.count &&
		       source->lines.items[next_line].line < number)
			next_line++;
		if (only_changed && !line_ranges_hold(&source->changed, number))
			continue;
		if (next_line < source->lines.count &&
		    source->lines.items[next_line].line == number)
			buffer_printf(&out->pending, "%5u|%7" PRIu64 "|", number,
			              source->lines.items[next_line].count);
		else
			buffer_printf(&out->pending, "%5u|%7s|", number,
			              line_ranges_hold(&source->excluded, number) ? "excl" : "");
		buffer_put_span(&out->pending, line);
		buffer_put_char(&out->pending, '\n');
		if (lists_branches)
			put_branches(source, number, &next_branch, &out->pending);
	}
	buffer_put_char(&out->pending, '\n');
}

void coverage_write_listing(const struct coverage_report *report, bool lists_branches,
                            const struct context *context, struct output *out)
{
	const struct coverage *coverage = report->coverage;
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *source = &coverage->sources.items[i];
		if (coverage->has_patch && !source->changed.count)
			continue;
		CLEANUP(input_close) struct input in = {0};
		struct error err = {0};
		if (source_text_open(&in, coverage_source_place(source), &err))
			put_source(source, lines_over(in.bytes, &err), coverage->has_patch,
			           lists_branches, out);
		if (err.code)
			context_warn(context, WARNING_GENERAL, coverage_source_place(source),
			             "%s; -path-equivalence says where the sources are", err.cause);
	}
}
