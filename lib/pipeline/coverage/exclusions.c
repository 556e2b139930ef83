#include "pipeline/coverage/internal.h"

#include "io/text.h"
#include "model/coverage/source_path.h"
#include "reader/coverage/exclusions.h"

struct excluding {
	struct coverage *coverage;
	bool reads_markers, reads_rust;
	const llvm_patterns *patterns;
	struct outcome {
		bool is_unreadable;
		uint32_t unstopped_marker;
	} *outcomes;
};

static void add_matching_lines(const struct excluding *excluding, struct span text,
                               line_ranges *ranges)
{
	struct error ignored = {0};
	struct lines lines = lines_over(text, &ignored);
	CLEANUP(buffer_free) struct buffer copy = {0};
	CLEANUP(vector_free) line_ranges matches = {0};
	for (struct span line; excluding->patterns->count && lines_next(&lines, &line);) {
		copy.size = 0;
		buffer_put_span(&copy, line);
		if (llvm_patterns_match(excluding->patterns, buffer_string(&copy)))
			line_ranges_add(&matches, (uint32_t)lines.number, (uint32_t)lines.number);
	}
	line_ranges_join(ranges, &matches);
}

// Whether a module that holds this file is declared under #[cfg(test)]. The module FOLDER/NAME is
// declared in one of these, and the last two are the root of a crate.
static bool is_in_test_module(const char *path)
{
	static const char *const parents[] = {"/mod.rs", ".rs", "/lib.rs", "/main.rs"};
	struct span module = span_of(path);
	module.size -=
		span_ends_with(module, span_of("/mod.rs")) ? strlen("/mod.rs") : strlen(".rs");
	CLEANUP(buffer_free) struct buffer parent = {0};
	for (bool goes_on = true; goes_on;) {
		const char *slash = span_find_last(module, '/');
		if (!slash)
			return false;
		struct span name = span_from(module, (size_t)(slash + 1 - path));
		module.size = (size_t)(slash - path);
		goes_on = false;
		for (size_t i = 0; i < COUNT_OF(parents); i++) {
			parent.size = 0;
			buffer_put_span(&parent, module);
			buffer_put_string(&parent, parents[i]);
			CLEANUP(input_close) struct input in = {0};
			if (!source_text_open(&in, buffer_string(&parent), &(struct error){0}))
				continue;
			if (rust_tests_declare(in.bytes, name))
				return true;
			goes_on |= i < 2;
		}
	}
	return false;
}

static void add_rust_tests(const char *path, struct span text, line_ranges *ranges)
{
	CLEANUP(vector_free) line_ranges tests = {0};
	if (is_in_test_module(path))
		line_ranges_add(&tests, 1, UINT32_MAX);
	else
		rust_tests_read(text, &tests);
	line_ranges_join(ranges, &tests);
}

static void exclude_in_source(void *shared, size_t index)
{
	const struct excluding *excluding = shared;
	struct coverage_source *source = &excluding->coverage->sources.items[index];
	const char *path = coverage_source_place(source);
	bool reads_rust = excluding->reads_rust && span_ends_with(span_of(path), span_of(".rs"));
	if (!reads_rust && !excluding->reads_markers && !excluding->patterns->count)
		return;
	CLEANUP(input_close) struct input in = {0};
	if (!source_text_open(&in, path, &(struct error){0})) {
		excluding->outcomes[index].is_unreadable = true;
		return;
	}
	CLEANUP(coverage_exclusions_free) struct coverage_exclusions exclusions = {0};
	if (excluding->reads_markers)
		excluding->outcomes[index].unstopped_marker = markers_read(in.bytes, &exclusions);
	if (reads_rust)
		add_rust_tests(path, in.bytes, &exclusions.lines);
	add_matching_lines(excluding, in.bytes, &exclusions.lines);
	coverage_source_exclude(source, &exclusions);
}

static void warn_of_outcomes(const struct build *build, const struct excluding *excluding)
{
	CLEANUP(vector_free) span_list unreadable = {0};
	for (size_t i = 0; i < excluding->coverage->sources.count; i++) {
		const char *path = coverage_source_place(&excluding->coverage->sources.items[i]);
		if (excluding->outcomes[i].is_unreadable)
			*vector_push(&unreadable) = span_of(path);
		if (excluding->outcomes[i].unstopped_marker)
			context_warn(
				build->context, WARNING_GENERAL, NULL,
				"%s:%u: this exclusion is never stopped, so it runs to the end",
				path, excluding->outcomes[i].unstopped_marker);
	}
	build_warn_of_paths(
		build, &unreadable,
		"no lines are excluded in sources that cannot be read (-path-equivalence "
		"says where they are)");
}

void build_exclude_lines(const struct build *build, struct coverage *coverage, bool is_from_notes)
{
	const struct build_options *options = build->options;
	CLEANUP(memory_release)
	struct outcome *outcomes = memory_zeroed(coverage->sources.count, sizeof *outcomes);
	bool reads_markers = options->markers == MARKERS_FOR_ALL ||
	                     (options->markers == MARKERS_FOR_NOTES && is_from_notes);
	struct excluding excluding = {coverage, reads_markers, options->excludes_rust_tests,
	                              &build->excluded_lines, outcomes};
	pool_for(build->context->pool, coverage->sources.count, exclude_in_source, &excluding);
	warn_of_outcomes(build, &excluding);
}

void build_drop_ignored_sources(const struct build *build, struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->sources.count; i++)
		if (llvm_patterns_match(&build->ignored_sources,
		                        coverage->sources.items[i].path.data))
			coverage_source_free(&coverage->sources.items[i]);
	coverage_sort(coverage);
}

bool build_compile_patterns(struct build *build, struct error *err)
{
	const struct build_options *options = build->options;
	llvm_patterns_add(&build->ignored_sources, &options->ignored_sources,
	                  "ignore-filename-regex", build->context);
	for (size_t i = 0; i < options->excluded_lines.count; i++) {
		char reason[OS_REGEX_REASON_SIZE] = "memory ran out";
		const char *pattern = options->excluded_lines.items[i];
		if (!(*vector_push(&build->excluded_lines) = os_regex_new(pattern, reason)))
			return error_set(err, ERROR_USAGE, "--exclude-lines='%s': %s", pattern,
			                 reason);
	}
	return true;
}
