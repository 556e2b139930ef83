#include "model/coverage/coverage.h"

#include "algo/sort.h"

const char *coverage_measure_name(enum coverage_measure measure)
{
	static const char *const names[MEASURES] = {"lines",   "functions", "instantiations",
	                                            "regions", "branches",  "mcdc"};
	return names[measure];
}

static int order_by_line(const void *first, const void *second)
{
	const struct coverage_function *a = *(const struct coverage_function *const *)first;
	const struct coverage_function *b = *(const struct coverage_function *const *)second;
	// The list is sorted by name, so addresses order the names.
	return a->line != b->line ? compare_u64(a->line, b->line) : (a > b) - (a < b);
}

const struct coverage_function **coverage_functions_by_line(const struct coverage_source *source)
{
	size_t count = source->functions.count;
	const struct coverage_function **sorted =
		(const struct coverage_function **)memory_alloc(count, sizeof *sorted);
	for (size_t i = 0; i < count; i++)
		sorted[i] = &source->functions.items[i];
	STABLE_SORT(sorted, count, order_by_line);
	return sorted;
}

struct tally {
	const line_ranges *only; // NULL for all lines.
	struct coverage_totals totals;
};

static void count(struct tally *tally, enum coverage_measure measure, uint32_t line, bool ran)
{
	if (tally->only && !line_ranges_hold(tally->only, line))
		return;
	tally->totals.of[measure].total++;
	tally->totals.of[measure].covered += ran;
}

static void count_functions(struct tally *tally, const struct coverage_source *source)
{
	CLEANUP(memory_release)
	const struct coverage_function **functions = coverage_functions_by_line(source);
	bool any_ran = false;
	for (size_t i = 0; i < source->functions.count; i++) {
		uint32_t line = functions[i]->line;
		count(tally, MEASURE_INSTANTIATIONS, line, functions[i]->count);
		any_ran |= functions[i]->count != 0;
		if (line && i + 1 < source->functions.count && functions[i + 1]->line == line)
			continue;
		count(tally, MEASURE_FUNCTIONS, line, any_ran);
		any_ran = false;
	}
}

struct coverage_totals coverage_source_totals(const struct coverage_source *source,
                                              bool only_changed)
{
	struct tally tally = {only_changed ? &source->changed : NULL};
	for (size_t i = 0; i < source->lines.count; i++) {
		const struct coverage_line *line = &source->lines.items[i];
		count(&tally, MEASURE_LINES, line->line, line->count);
	}
	count_functions(&tally, source);
	for (size_t i = 0; i < source->regions.count; i++) {
		const struct coverage_range *region = &source->regions.items[i];
		count(&tally, MEASURE_REGIONS, region->line, region->count);
	}
	for (size_t i = 0; i < source->branches.count; i++) {
		const struct coverage_branch *branch = &source->branches.items[i];
		if (!(branch->flags & BRANCH_IGNORED))
			count(&tally, MEASURE_BRANCHES, branch->line, branch->count);
	}
	for (size_t i = 0; i < source->conditions.count; i++) {
		const struct coverage_condition *condition = &source->conditions.items[i];
		if (!condition->ignored)
			count(&tally, MEASURE_MCDC, condition->line, condition->count);
	}
	return tally.totals;
}

void coverage_totals_add(struct coverage_totals *sum, const struct coverage_totals *part)
{
	for (size_t measure = 0; measure < MEASURES; measure++) {
		sum->of[measure].covered += part->of[measure].covered;
		sum->of[measure].total += part->of[measure].total;
	}
}

struct coverage_totals coverage_totals(const struct coverage *coverage, bool only_changed)
{
	struct coverage_totals sum = {0};
	for (size_t i = 0; i < coverage->sources.count; i++) {
		struct coverage_totals part =
			coverage_source_totals(&coverage->sources.items[i], only_changed);
		coverage_totals_add(&sum, &part);
	}
	return sum;
}

struct coverage_ratio coverage_take_branches(const struct coverage_source *source, uint32_t line,
                                             size_t *next)
{
	struct coverage_ratio ratio = {0};
	for (; *next < source->branches.count && source->branches.items[*next].line <= line;
	     ++*next) {
		const struct coverage_branch *branch = &source->branches.items[*next];
		if (branch->line == line && !(branch->flags & BRANCH_IGNORED)) {
			ratio.total++;
			ratio.covered += branch->count != 0;
		}
	}
	return ratio;
}

bool coverage_source_has_moved(const struct coverage_source *source,
                               const struct coverage_totals *now)
{
	struct coverage_ratio before = source->baseline.of[MEASURE_LINES],
			      after = now->of[MEASURE_LINES];
	return before.covered != after.covered || before.total != after.total || source->lost.count;
}
