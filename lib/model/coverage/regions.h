// regions.h: coverage function by function, as nested pieces of source text with counts. It is
// finer than coverage.h, and only a compiler's mapping gives it.
#pragma once
#include "model/coverage/coverage.h"

// Stated limits: the highest line number, and how deep macros and includes may nest in a function.
#define REGION_LINE_LIMIT 5000000
#define EXPANSION_DEPTH_LIMIT 4096

// A place is a line and a column in one number, so that places compare as numbers do.
static inline uint64_t place_at(uint32_t line, uint32_t column)
{
	return (uint64_t)line << 32 | column;
}

static inline uint32_t place_line(uint64_t place)
{
	return (uint32_t)(place >> 32);
}

static inline uint32_t place_column(uint64_t place)
{
	return (uint32_t)place;
}

// Of regions with one range, the lowest kind decides.
enum region_kind {
	REGION_CODE,
	REGION_EXPANSION, // A use of a macro, or an #include.
	REGION_SKIPPED,   // Comments, blank lines and #if 0.
	REGION_GAP,       // The space between two statements.
};

struct region {
	uint64_t start, end; // Places. The end is exclusive.
	uint64_t count;
	uint32_t part;
	uint32_t target : 30; // The part that an expansion stands for; otherwise 0.
	uint32_t kind : 2;
};

enum { IF_TRUE, IF_FALSE, SIDES };

struct region_branch {
	uint64_t start, end;
	uint64_t counts[SIDES];
	uint32_t part;
	bool folded[SIDES]; // The compiler knew that this side cannot be taken.
	bool is_condition;  // Of a decision.
};

static inline bool branch_is_all_folded(const struct region_branch *branch)
{
	return branch->folded[IF_TRUE] && branch->folded[IF_FALSE];
}

struct decision_condition {
	uint64_t start;
	bool is_constant, has_pair;
	// Two test vectors in which only this condition differs, and the result with it.
	uint32_t false_vector, true_vector;
};

enum condition_value { CONDITION_FALSE, CONDITION_TRUE, CONDITION_SKIPPED };

// A Boolean expression of several conditions, for MC/DC.
struct decision {
	uint64_t start, end;
	uint32_t part;
	uint32_t num_conditions;
	uint32_t num_vectors, num_false_vectors; // Of those that ran. The false ones come first.
	struct decision_condition *conditions;
	uint8_t *vectors; // Each has a condition_value for each condition.
};

#define NOT_EXPANDED UINT32_MAX

// The text of a function is in parts: its own, and one for each expansion.
struct function_part {
	uint32_t file;
	uint32_t first_region, first_branch; // They end where those of the next part start.
	uint32_t expanded_by;                // A region, or NOT_EXPANDED.
};

struct region_function {
	struct span name;
	struct function_part *parts; // One more follows the last.
	struct region *regions;      // At least one. The first has the function's count.
	struct region_branch *branches;
	struct decision *decisions;
	uint32_t num_parts, num_decisions;
	uint32_t main_part; // The first that is not expanded.
};

static inline size_t function_num_regions(const struct region_function *function)
{
	return function->parts[function->num_parts].first_region;
}

static inline size_t function_num_branches(const struct region_function *function)
{
	return function->parts[function->num_parts].first_branch;
}

// The first region of its main part. Instances of one template have theirs in one place.
const struct region *function_head(const struct region_function *function);

// One part of one function.
struct part_use {
	const struct region_function *function;
	uint32_t part;
};

static inline const struct region *part_regions(const struct region_function *function,
                                                uint32_t part)
{
	return function->regions + function->parts[part].first_region;
}

static inline const struct region_branch *part_branches(const struct region_function *function,
                                                        uint32_t part)
{
	return function->branches + function->parts[part].first_branch;
}

// The uses of a file lie all over memory, and each is three loads away. A loop over them calls this
// to start each load some turns ahead.
static inline void prefetch_uses(const struct part_use *use, const struct part_use *end)
{
	if (end - use <= 12)
		return;
	prefetch(use[12].function);
	prefetch(&use[8].function->parts[use[8].part]);
	prefetch(part_regions(use[4].function, use[4].part));
}

// NOLINTBEGIN(bugprone-macro-parentheses): they declare name.
#define FOR_EACH_REGION(name, use)                                                           \
	for (const struct region *name = part_regions((use).function, (use).part),           \
	                         *name##_end = part_regions((use).function, (use).part + 1); \
	     name < name##_end; name++)

#define FOR_EACH_BRANCH(name, use)                                               \
	for (const struct region_branch *                                        \
	             name = part_branches((use).function, (use).part),           \
	            *name##_end = part_branches((use).function, (use).part + 1); \
	     name < name##_end; name++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool part_is_main(struct part_use use)
{
	return use.part == use.function->main_part;
}

// Appends the starts of the expansions that lead to a part, outermost first.
typedef VECTOR(uint64_t) place_list;
void part_trail(struct part_use use, place_list *trail);

// Orders two trails as words are ordered.
int trail_compare(const uint64_t *a, size_t a_size, const uint64_t *b, size_t b_size);

// Visits the parts that a part expands, each after those that it expands in turn, and then itself.
void part_walk(struct part_use use, void (*visit)(void *state, struct part_use use), void *state);

struct region_file {
	struct span path;      // Followed by a NUL.
	struct part_use *uses; // All parts in this file, by function and part.
	size_t num_uses;
	uint64_t built_ns; // When the oldest object with this file was written.
};

// Zeroed is empty.
struct region_coverage {
	struct region_function *functions;
	size_t num_functions;
	struct region_file *files; // By path.
	size_t num_files;
	bool counts_are_flags; // They tell whether code ran, and not how often.
	struct arena arena;
};

// Lists the files that the functions use. Their parts index files before, and the list after.
void region_coverage_index(struct region_coverage *coverage, const struct region_file *files,
                           size_t num_files);
void region_coverage_free(struct region_coverage *coverage);

// segments.c: the counts of a text from place to place, and from line to line.

// It holds from its place to that of the next.
struct segment {
	uint64_t place, count;
	bool has_count, is_entry, is_gap; // An entry is where a region starts.
};

// Zeroed is empty. Use one again to save its allocations.
struct segments {
	VECTOR(struct segment) list;
	VECTOR(struct region) regions; // Sorted. Those of one range and kind are summed.
	VECTOR(struct open_region) open, closed;
};

// Of all regions of these parts together.
void segments_build(struct segments *segments, const struct part_use *uses, size_t count);
void segments_free(struct segments *segments);

struct line_counts {
	uint32_t last_line; // The lines up to here have the same counts, and no segments.
	bool is_mapped;
	uint64_t count;
	size_t num_starts;             // Of regions with a count.
	const struct segment *wrapped; // The one that holds at the line's start, or NULL.
	const struct segment *begin, *end;
};

struct line_walk {
	const struct segment *first, *next, *end;
};

static inline struct line_walk line_walk_over(const struct segments *segments)
{
	const struct segment *first = segments->list.items;
	return (struct line_walk){first, first, first ? first + segments->list.count : NULL};
}

// Lines count from 1, and must be asked for in ascending order.
static inline void line_walk_to(struct line_walk *walk, uint32_t line, struct line_counts *counts)
{
	const struct segment *next = walk->next;
	while (next != walk->end && place_line(next->place) < line)
		next++;
	*counts = (struct line_counts){UINT32_MAX, .begin = next, .end = next};
	if (next == walk->end) {
		walk->next = next;
		return;
	}
	counts->last_line = MAX(line, place_line(next->place) - 1);
	if (next != walk->first) {
		counts->wrapped = next - 1;
		counts->is_mapped = next[-1].has_count;
		counts->count = next[-1].count;
	}
	if (place_line(next->place) == line && next->is_entry && !next->has_count)
		counts->is_mapped = false;
	for (; next != walk->end && place_line(next->place) == line; next++) {
		if (!next->is_entry || !next->has_count)
			continue;
		counts->is_mapped = true;
		if (!next->is_gap) {
			counts->num_starts++;
			counts->count = MAX(counts->count, next->count);
		}
	}
	counts->end = walk->next = next;
	counts->count = counts->is_mapped ? counts->count : 0;
}

// Gives the next run of mapped lines, from *line to counts->last_line. Start with counts zeroed.
static inline bool line_walk_mapped(struct line_walk *walk, uint32_t *line,
                                    struct line_counts *counts)
{
	while (walk->next != walk->end) {
		*line = counts->last_line + 1;
		line_walk_to(walk, *line, counts);
		if (counts->is_mapped)
			return true;
	}
	return false;
}

// unify.c: the coarser model, in which the instances of a line, branch or condition are one.

// Fills and sorts the records of an empty source. It leaves path and test alone.
void region_file_unify(const struct region_file *file, struct coverage_source *source);
