#include "merge/coverage/coverage.h"

// Drops each record of a list for which the condition, which may use `record`, is true.
#define DROP_WHERE(list, condition)                                           \
	do {                                                                  \
		size_t kept = 0;                                              \
		for (size_t i = 0; i < (list)->count; i++) {                  \
			__typeof__(*(list)->items) record = (list)->items[i]; \
			if (!(condition))                                     \
				(list)->items[kept++] = record;               \
		}                                                             \
		dropped |= kept < (list)->count;                              \
		(list)->count = kept;                                         \
	} while (0)

static bool drop_lines(struct coverage_source *source, const line_ranges *lines, bool inside)
{
	bool dropped = false;
	DROP_WHERE(&source->lines, line_ranges_hold(lines, record.line) == inside);
	DROP_WHERE(&source->functions, line_ranges_hold(lines, record.line) == inside);
	DROP_WHERE(&source->branches, line_ranges_hold(lines, record.line) == inside);
	DROP_WHERE(&source->conditions, line_ranges_hold(lines, record.line) == inside);
	DROP_WHERE(&source->regions, line_ranges_hold(lines, record.line) == inside);
	DROP_WHERE(&source->unrun_stretches,
	           line_ranges_hold(lines, record.line) == inside &&
	                   line_ranges_hold(lines, record.end_line) == inside);
	return dropped;
}

bool coverage_source_exclude(struct coverage_source *source,
                             const struct coverage_exclusions *exclusions)
{
	bool dropped = exclusions->lines.count && drop_lines(source, &exclusions->lines, true);
	if (dropped)
		line_ranges_join(&source->excluded, &exclusions->lines);
	DROP_WHERE(&source->conditions, line_ranges_hold(&exclusions->branches, record.line));
	DROP_WHERE(&source->branches,
	           line_ranges_hold(&exclusions->branches, record.line) ||
	                   (record.flags & BRANCH_EXCEPTION &&
	                    line_ranges_hold(&exclusions->exception_branches, record.line)));
	return dropped;
}

void coverage_exclusions_free(struct coverage_exclusions *exclusions)
{
	vector_free(&exclusions->lines);
	vector_free(&exclusions->branches);
	vector_free(&exclusions->exception_branches);
}

void coverage_keep_changed(struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->sources.count; i++)
		drop_lines(&coverage->sources.items[i], &coverage->sources.items[i].changed, false);
}
