// json.c: the summaries lie where llvm-cov's export has them, so that one script reads both.
#include "report/coverage/coverage.h"

#include "io/json.h"

struct writing {
	const struct coverage *coverage;
	bool only_totals;
	VECTOR(const struct coverage_source *) listed;
};

static void put_ratio(struct json *json, struct coverage_ratio ratio)
{
	json_number(json, "count", ratio.total);
	json_number(json, "covered", ratio.covered);
	json_number(json, "notcovered", ratio.total - ratio.covered);
	json_real(json, "percent", coverage_percent(ratio));
}

static void put_totals(struct json *json, const char *key, struct coverage_totals totals)
{
	json_begin_object(json, key);
	for (enum coverage_measure measure = 0; measure < MEASURES; measure++) {
		json_begin_object(json, coverage_measure_name(measure));
		put_ratio(json, totals.of[measure]);
		json_end_object(json);
	}
	json_end_object(json);
}

static void put_numbers(struct json *json, const uint64_t *numbers, size_t count)
{
	json_begin_array(json, NULL);
	for (size_t i = 0; i < count; i++)
		json_number(json, NULL, numbers[i]);
	json_end_array(json);
}

static void put_ranges(struct json *json, const char *key, const line_ranges *ranges)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < ranges->count; i++)
		put_numbers(json, (uint64_t[]){ranges->items[i].first, ranges->items[i].last}, 2);
	json_end_array(json);
}

static void put_records(struct json *json, const struct coverage_source *source, bool only_changed)
{
	json_begin_array(json, "line_counts");
	for (size_t i = 0; i < source->lines.count; i++) {
		const struct coverage_line *line = &source->lines.items[i];
		if (!only_changed || line_ranges_hold(&source->changed, line->line))
			put_numbers(json, (uint64_t[]){line->line, line->count}, 2);
	}
	json_end_array(json);
	json_begin_array(json, "branch_counts");
	for (size_t i = 0; i < source->branches.count; i++) {
		const struct coverage_branch *branch = &source->branches.items[i];
		if (!(branch->flags & BRANCH_IGNORED) &&
		    (!only_changed || line_ranges_hold(&source->changed, branch->line)))
			put_numbers(json, (uint64_t[]){branch->line, branch->count}, 2);
	}
	json_end_array(json);
	CLEANUP(memory_release)
	const struct coverage_function **functions = coverage_functions_by_line(source);
	json_begin_array(json, "functions");
	for (size_t i = 0; i < source->functions.count; i++) {
		if (only_changed && !line_ranges_hold(&source->changed, functions[i]->line))
			continue;
		json_begin_object(json, NULL);
		json_span(json, "name", functions[i]->name);
		json_number(json, "line", functions[i]->line);
		json_number(json, "count", functions[i]->count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_source(void *shared, size_t index, struct buffer *out)
{
	const struct writing *writing = shared;
	const struct coverage *coverage = writing->coverage;
	const struct coverage_source *source = writing->listed.items[index];
	buffer_put_string(out, index ? "," : "");
	struct json json = {out, .compact = true};
	json_begin_object(&json, NULL);
	json_span(&json, "filename", source->path);
	put_totals(&json, "summary", coverage_source_totals(source, coverage->has_patch));
	if (coverage->has_patch)
		put_totals(&json, "whole", coverage_source_totals(source, false));
	if (source->is_in_baseline) {
		put_totals(&json, "baseline", source->baseline);
		put_ranges(&json, "lost", &source->lost);
	}
	if (!writing->only_totals) {
		CLEANUP(vector_free) line_ranges gaps = {0};
		coverage_find_gaps(source, coverage->has_patch, &gaps);
		put_ranges(&json, "uncovered", &gaps);
		put_records(&json, source, coverage->has_patch);
	}
	json_end_object(&json);
}

static void put_paths(struct json *json, const char *key, const span_list *paths)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < paths->count; i++)
		json_span(json, NULL, paths->items[i]);
	json_end_array(json);
}

static void put_verdicts(struct json *json, const struct coverage_report *report)
{
	bool passed = true;
	for (size_t i = 0; i < report->verdicts.count; i++)
		passed &= report->verdicts.items[i].passed;
	json_bool(json, "passed", passed);
	json_begin_array(json, "gates");
	for (size_t i = 0; i < report->verdicts.count; i++) {
		const struct gate_verdict *verdict = &report->verdicts.items[i];
		json_begin_object(json, NULL);
		json_string(json, "measure", coverage_measure_name(verdict->gate->measure));
		json_span(json, "subject", verdict->subject);
		json_real(json, "least", verdict->gate->least / 1e7);
		put_ratio(json, verdict->ratio);
		json_bool(json, "passed", verdict->passed);
		json_end_object(json);
	}
	json_end_array(json);
}

void coverage_write_json(const struct coverage_report *report, bool only_totals, struct pool *pool,
                         struct output *out)
{
	const struct coverage *coverage = report->coverage;
	struct writing writing = {coverage, only_totals};
	for (size_t i = 0; i < coverage->sources.count; i++) {
		const struct coverage_source *source = &coverage->sources.items[i];
		if (coverage_source_has_records(source) &&
		    (!coverage->has_patch || source->changed.count || source->lost.count))
			*vector_push(&writing.listed) = source;
	}
	struct json json = {&out->pending, .compact = true};
	json_begin_object(&json, NULL);
	json_string(&json, "type", "proftool.coverage");
	put_verdicts(&json, report);
	json_begin_array(&json, "data");
	json_begin_object(&json, NULL);
	put_totals(&json, "totals", coverage_totals(coverage, coverage->has_patch));
	if (coverage->has_patch) {
		put_totals(&json, "whole", coverage_totals(coverage, false));
		put_paths(&json, "unmeasured", &coverage->unmeasured);
	}
	if (coverage->has_baseline) {
		put_totals(&json, "baseline", coverage->baseline);
		put_paths(&json, "gone", &coverage->gone);
	}
	json_begin_array(&json, "files");
	output_pieces(out, pool, writing.listed.count, put_source, &writing);
	json_end_array(&json);
	json_end_object(&json);
	json_end_array(&json);
	json_end_object(&json);
	vector_free(&writing.listed);
}
