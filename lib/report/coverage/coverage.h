// coverage.h: proftool's own reports on coverage. With a patch, they speak of the changed lines.
#pragma once
#include "base/context.h"
#include "io/output.h"
#include "model/coverage/coverage.h"

// gates.c

struct coverage_gate {
	enum coverage_measure measure;
	uint32_t least;      // In billionths.
	const char *pattern; // Of the sources that it is about; NULL for all.
	bool is_for_each;    // Each of them must pass, not just their sum.
};

// "PERCENT", "PERCENT,GLOB" or "PERCENT,each:GLOB". The gate borrows the text.
bool coverage_gate_parse(struct coverage_gate *gate, enum coverage_measure measure,
                         const char *text, struct error *err);

struct gate_verdict {
	const struct coverage_gate *gate;
	struct span subject; // The source that missed, or else the pattern; empty for all sources.
	struct coverage_ratio ratio;
	bool passed;
	const char *text; // What was found, without the subject.
};

// Set coverage and root, and zero the rest.
struct coverage_report {
	const struct coverage *coverage;
	const char *root; // The sources below this folder are named from there.
	VECTOR(struct gate_verdict) verdicts;
	struct arena arena;
};

// Adds a verdict: for a gate on each source, one for each that misses it. The gate must stay.
void coverage_report_judge(struct coverage_report *report, const struct coverage_gate *gate);
void coverage_report_free(struct coverage_report *report);

// gaps.c

// Appends the runs of lines that never ran. Lines without code do not end a run.
void coverage_find_gaps(const struct coverage_source *source, bool only_changed, line_ranges *gaps);

// "FILE:LINE: TEXT" for each gap and each run of lost lines, and on request for each line with a
// branch that was never taken.
void coverage_write_gaps(const struct coverage_report *report, bool lists_branches,
                         struct output *out);

// The change of each source against the baseline, the lost lines, and the sources that are gone.
void coverage_write_changes(const struct coverage_report *report, struct output *out);

// markdown.c

void coverage_write_markdown(const struct coverage_report *report, struct output *out);

// json.c: docs/json.md promises the keys.

void coverage_write_json(const struct coverage_report *report, bool only_totals, struct pool *pool,
                         struct output *out);

// listing.c

// Each source's text beside its counts. Warns of the sources that cannot be read.
void coverage_write_listing(const struct coverage_report *report, bool lists_branches,
                            const struct context *context, struct output *out);
