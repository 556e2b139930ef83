// coverage.h: what ran of each source file, whoever measured it: LLVM's mapping, GCC's notes or a
// tracefile. regions.h has the finer view of functions that only a mapping gives.
#pragma once
#include "algo/span_set.h"

// Lines and columns count from 1, and columns are bytes. 0 is unknown.

struct coverage_line {
	uint32_t line;
	uint64_t count;
};

// A digest of a line's text, by which tracefiles tell two versions of a source apart.
struct coverage_checksum {
	uint32_t line;
	struct span digest; // Empty in a sum of two that differ.
};

// One name. The instances of a template are several of these that start on one line.
struct coverage_function {
	uint32_t line, end_line;
	struct span name; // Mangled.
	uint64_t count;
};

enum coverage_branch_flag {
	BRANCH_EXCEPTION = 1,    // Only an exception takes it.
	BRANCH_FALL_THROUGH = 2, // It needs no jump.
	BRANCH_IGNORED = 4,      // It counts in no total.
	BRANCH_UNREACHED = 8,    // The test that leads to it never ran.
	BRANCH_IF_TRUE = 16,     // Which side of a condition it is, where that is known.
	BRANCH_IF_FALSE = 32,
	BRANCH_IN_MACRO = 64, // Its line and column are those of the macro's use.
};

// One way out of a test. Its key is line, block, id and label.
struct coverage_branch {
	uint32_t line, block, id;
	uint16_t column; // Of the condition.
	uint16_t flags;  // A sum keeps those that all its parts have.
	uint64_t count;
	const char *label; // NULL, or the text that some producers give in place of an id.
};

// One outcome of one condition of a decision, for MC/DC. It is covered, and its count is not 0,
// if it was seen to decide the result. Its key is line, size, index and outcome.
struct coverage_condition {
	uint32_t line, size, index; // size is the number of conditions in the decision.
	uint32_t column_line; // The line that column refers to, as a decision may span several.
	uint16_t column;
	bool outcome;
	bool ignored; // It counts in no total.
	uint64_t count;
	const char *label; // The condition's text, or NULL.
};

// A piece of text. Its end is exclusive, and its key is all four numbers.
struct coverage_range {
	uint32_t line, column, end_line, end_column;
	uint64_t count;
};

// The lines from first to last, both included.
struct line_range {
	uint32_t first, last;
};

// Ascending, and none overlaps or touches another.
typedef VECTOR(struct line_range) line_ranges;

// The lines of one source whose records are not to be counted.
struct coverage_exclusions {
	line_ranges lines;              // All their records.
	line_ranges branches;           // Their branches and conditions.
	line_ranges exception_branches; // Their branches that only an exception takes.
};

enum coverage_measure {
	MEASURE_LINES,
	MEASURE_FUNCTIONS,      // Those that start on one line are one, which ran if any did.
	MEASURE_INSTANTIATIONS, // Each name.
	MEASURE_REGIONS,
	MEASURE_BRANCHES,
	MEASURE_MCDC, // Outcomes of conditions.
	MEASURES
};

struct coverage_ratio {
	uint64_t covered, total;
};

static inline double coverage_percent(struct coverage_ratio ratio)
{
	return share_of(ratio.covered, ratio.total) * 100;
}

struct coverage_totals {
	struct coverage_ratio of[MEASURES];
};

// Each list is sorted by its key, and holds no key twice; the key of a function is its name.
// A reader appends in any order and then calls coverage_source_sort. Zeroed is empty.
struct coverage_source {
	struct span path; // Followed by a NUL.
	struct span test; // A tracefile's test name. Empty in every report.
	VECTOR(struct coverage_line) lines;
	VECTOR(struct coverage_checksum) checksums;
	VECTOR(struct coverage_function) functions;
	VECTOR(struct coverage_branch) branches;
	VECTOR(struct coverage_condition) conditions;
	// Only a mapping gives these two. Regions nest, and are what the measure counts. Stretches
	// do not: they are the pieces of text with count 0 where no inner region ran.
	VECTOR(struct coverage_range) regions, unrun_stretches;
	uint64_t built_ns; // When the oldest object with this source was written; 0 if unknown.

	// What a report adds once the sum is complete.
	const char *disk_path; // Where its text is to be read; NULL for path.
	line_ranges excluded;  // Lines whose records were dropped on request.
	line_ranges changed;   // Lines that the patch adds or changes.
	line_ranges lost;      // Unchanged lines that ran in the baseline, and do not now.
	bool is_in_baseline;
	struct coverage_totals baseline;

	struct arena arena; // For the strings that a sum copies. Its own, so threads need no lock.
};

// Zeroed is empty.
struct coverage {
	// In order of arrival; after coverage_sort, by path and then test.
	VECTOR(struct coverage_source) sources;
	struct table index;
	struct arena arena; // Paths and test names.
	bool is_lcov2;      // A tracefile among the inputs was in lcov 2's dialect.
	bool has_patch;     // Reports count only the changed lines.
	bool has_baseline;
	struct coverage_totals baseline; // Of all its sources, also those that are gone.
	span_list gone;                  // The baseline's sources that are not here.
	span_list unmeasured; // The sources that the patch changes and that are not here.
};

// The source of that test and path, which is added if it is new. That moves the others.
struct coverage_source *coverage_source_for(struct coverage *coverage, struct span test,
                                            struct span path);

// The source of that path with no test name, or NULL.
struct coverage_source *coverage_find(const struct coverage *coverage, struct span path);

// Sorts each list, and adds up the records that share a key.
void coverage_source_sort(struct coverage_source *source);

// Adds part, times weight, and copies the strings that sum lacks. Both must be sorted. Counts stop
// at 2^64-1.
void coverage_source_add(struct coverage_source *sum, const struct coverage_source *part,
                         uint64_t weight);

static inline const char *coverage_source_place(const struct coverage_source *source)
{
	return source->disk_path ? source->disk_path : source->path.data;
}

bool coverage_source_has_records(const struct coverage_source *source);

// Sorts the sources, and drops those without a record or an excluded line.
void coverage_sort(struct coverage *coverage);

void coverage_source_free(struct coverage_source *source);
void coverage_free(struct coverage *coverage);

// Appends a range that starts at or after the start of the last one.
void line_ranges_add(line_ranges *ranges, uint32_t first, uint32_t last);
void line_ranges_join(line_ranges *ranges, const line_ranges *more);
bool line_ranges_hold(const line_ranges *ranges, uint32_t line);

// totals.c: the one way in which tables, pages, files and gates count.

// "lines", "functions", "instantiations", "regions", "branches" or "mcdc".
const char *coverage_measure_name(enum coverage_measure measure);

// With only_changed, of the records that start on a changed line.
struct coverage_totals coverage_source_totals(const struct coverage_source *source,
                                              bool only_changed);
struct coverage_totals coverage_totals(const struct coverage *coverage, bool only_changed);
void coverage_totals_add(struct coverage_totals *sum, const struct coverage_totals *part);

// The branches of one line. Ask for ascending lines, with *next 0 at first.
struct coverage_ratio coverage_take_branches(const struct coverage_source *source, uint32_t line,
                                             size_t *next);

// Whether the coverage of its lines differs from the baseline's. now counts all its lines.
bool coverage_source_has_moved(const struct coverage_source *source,
                               const struct coverage_totals *now);

// The source's functions by line, then name. The caller frees the array.
const struct coverage_function **coverage_functions_by_line(const struct coverage_source *source);
