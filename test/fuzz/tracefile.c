// Tracefiles, and the other texts of a coverage report: diffs, markers and Rust's test items.
#include "harness.h"

#include "merge/coverage/coverage.h"
#include "reader/coverage/exclusions.h"
#include "reader/coverage/patch.h"

static void read_as_other_texts(struct span text)
{
	CLEANUP(patch_free) struct patch patch = {0};
	if (patch_read(text, &patch, &(struct error){0}) && patch.files.count)
		patch_find_misfit(patch.files.items, text);
	CLEANUP(coverage_exclusions_free) struct coverage_exclusions exclusions = {0};
	markers_read(text, &exclusions);
	CLEANUP(vector_free) line_ranges tests = {0};
	rust_tests_read(text, &tests);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span text = {(const char *)data, size};
	read_as_other_texts(text);
	harness_set_input(data, size);
	bool is_tracefile =
		span_starts_with(text, span_of("TN:\n")) && span_contains(text, span_of("SF:"));
	if (!RUN("merge", INPUT, INPUT, "--prefix-map=/src=", "-o", FIRST) || !is_tracefile)
		return 0;
	RUN("merge", FIRST, INPUT, "--lcov=1", "-o", SECOND);
	RUN("cov report", INPUT, "--uncovered", "--fail-under-branches=50,each:*", "--baseline",
	    FIRST, "--json-file", SECOND, "--cobertura-file", SECOND, "--markdown-file", SECOND);
	return 0;
}
