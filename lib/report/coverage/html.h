// html.h: coverage as pages for a browser: index.html, and beside it a folder of scripts that hold
// the sources and their counts. The pages' own code is in report/html/page.
#pragma once
#include "base/context.h"
#include "io/json.h"
#include "model/coverage/coverage.h"

struct coverage_html_options {
	const char *folder; // It is made if need be.
	const char *title;
	uint64_t tab_size;
	double low_watermark, high_watermark; // Percentages.
	// One for each source, where the report counts in llvm-cov's way. If NULL, the model
	// counts.
	const struct coverage_totals *totals;
};

#define COVERAGE_HTML_DEFAULTS \
	.title = "Coverage", .tab_size = 4, .low_watermark = 75, .high_watermark = 90

// Reads the sources, and warns of those that are missing or have changed. Once the new index.html
// is in place, it removes the scripts of earlier runs, and no other file.
bool coverage_html_write(const struct coverage *coverage,
                         const struct coverage_html_options *options, const struct context *context,
                         struct error *err);

// The rest is for html.c.

enum source_fault {
	SOURCE_IS_SOUND,
	SOURCE_IS_MISSING,
	SOURCE_HAS_CHANGED,
	SOURCE_IS_NEWER, // Than the build. A fresh checkout is too, so it need not have changed.
	SOURCE_FAULTS
};

// Puts the source's text and records as an object into page, and its rows in the list of all
// functions as an array into functions.
enum source_fault coverage_html_put_source(const struct coverage_source *source, struct json *page,
                                           struct json *functions);

// As a flat array of firsts and lasts.
void coverage_html_put_ranges(struct json *json, const char *key, const line_ranges *ranges);
