#include "report/coverage/coverage.h"

#include "model/coverage/source_path.h"
#include <inttypes.h>
#include <stdlib.h>

#define BILLION 1000000000U

bool coverage_gate_parse(struct coverage_gate *gate, enum coverage_measure measure,
                         const char *text, struct error *err)
{
	char *end;
	double percent = strtod(text, &end);
	struct span rest = span_of(end);
	span_take_prefix(&rest, "%");
	bool has_pattern = span_take_prefix(&rest, ",");
	bool is_for_each = has_pattern && span_take_prefix(&rest, "each:");
	// No pattern is all digits: "80,5" is a percentage with a decimal comma.
	bool is_glob = strspn(rest.data, "0123456789%") < rest.size;
	if (end == text || !(percent >= 0 && percent <= 100) ||
	    (has_pattern ? !is_glob : rest.size > 0))
		return error_set(
			err, ERROR_USAGE,
			"--fail-under-%s takes a percentage such as 80.5, and then perhaps "
			"',GLOB' or ',each:GLOB', not '%s'",
			coverage_measure_name(measure), text);
	*gate = (struct coverage_gate){measure, (uint32_t)(percent * (BILLION / 100.0) + 0.5),
	                               has_pattern ? rest.data : NULL, is_for_each};
	return true;
}

// The fewest covered that pass. In integers, so that 79.999% is under 80%.
static uint64_t needed(const struct coverage_gate *gate, uint64_t total)
{
	return total - fraction_of(total, BILLION - gate->least, BILLION);
}

static void add_verdict(struct coverage_report *report, struct gate_verdict verdict,
                        struct buffer *text)
{
	verdict.text = arena_copy_span(&report->arena, buffer_span(text)).data;
	*vector_push(&report->verdicts) = verdict;
	buffer_free(text);
}

static void judge_ratio(struct coverage_report *report, const struct coverage_gate *gate,
                        struct span subject, struct coverage_ratio ratio)
{
	uint64_t least = needed(gate, ratio.total);
	double percent = coverage_percent(ratio);
	double wanted = 100 * share_of(gate->least, BILLION);
	struct buffer text = {0};
	buffer_printf(&text, "%s%s: %.2f%% (%" PRIu64 " of %" PRIu64 ") ",
	              report->coverage->has_patch ? "changed " : "",
	              coverage_measure_name(gate->measure), percent, ratio.covered, ratio.total);
	if (ratio.covered >= least)
		buffer_printf(&text, "meets the gate of %.9g%%", wanted);
	else
		buffer_printf(&text,
		              "is %.*f points under the gate of %.9g%%; cover %" PRIu64 " more",
		              wanted - percent < 0.01 ? 7 : 2, wanted - percent, wanted,
		              least - ratio.covered);
	add_verdict(report, (struct gate_verdict){gate, subject, ratio, ratio.covered >= least},
	            &text);
}

void coverage_report_judge(struct coverage_report *report, const struct coverage_gate *gate)
{
	const struct coverage *coverage = report->coverage;
	struct coverage_totals whole = {0}, counted = {0};
	size_t earlier = report->verdicts.count, matches = 0;
	struct span without_regions = {0}; // As GCC's sources are, beside those of a mapping.
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *source = &coverage->sources.items[i];
		if (gate->pattern &&
		    !source_path_matches(source->path, gate->pattern, report->root))
			continue;
		matches++;
		struct coverage_totals totals = coverage_source_totals(source, false);
		coverage_totals_add(&whole, &totals);
		if (coverage->has_patch)
			totals = coverage_source_totals(source, true);
		coverage_totals_add(&counted, &totals);
		if (totals.of[MEASURE_LINES].total && source->functions.count &&
		    !source->regions.count)
			without_regions = source_path_below(source->path, report->root);
		struct coverage_ratio ratio = totals.of[gate->measure];
		if (gate->is_for_each && ratio.covered < needed(gate, ratio.total))
			judge_ratio(report, gate, source_path_below(source->path, report->root),
			            ratio);
	}
	struct gate_verdict verdict = {gate, span_of(gate->pattern ? gate->pattern : "")};
	const char *name = coverage_measure_name(gate->measure);
	struct buffer text = {0};
	if (gate->measure == MEASURE_REGIONS && whole.of[MEASURE_REGIONS].total &&
	    without_regions.size) {
		buffer_put_string(&text, "it has no data on regions, so that gate cannot pass; a "
		                         "',GLOB' narrows the gate to the sources that have");
		add_verdict(report, (struct gate_verdict){gate, without_regions}, &text);
	}
	if (report->verdicts.count > earlier)
		return;
	if (counted.of[gate->measure].total) {
		judge_ratio(report, gate, verdict.subject, counted.of[gate->measure]);
		return;
	}
	verdict.passed = whole.of[gate->measure].total;
	if (verdict.passed)
		buffer_printf(&text, "the patch changes no code with %s, so that gate passes",
		              name);
	else if (matches)
		buffer_printf(&text, "the inputs have no data on %s, so that gate cannot pass",
		              name);
	else
		buffer_printf(&text, "no source matches, so the gate on %s cannot pass", name);
	add_verdict(report, verdict, &text);
}

void coverage_report_free(struct coverage_report *report)
{
	vector_free(&report->verdicts);
	arena_free(&report->arena);
}
