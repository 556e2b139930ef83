// coverage.h: sums coverage, leaves out what is not wanted, and compares it with an earlier sum.
#pragma once
#include "algo/span_set.h"
#include "base/buffer.h"
#include "base/context.h"
#include "base/error.h"
#include "model/coverage/patch.h"

// select.c: which sources count, and under which names. A backslash equals a slash here.

// Everything is borrowed. Zeroed keeps all.
struct source_rules {
	word_list prefix_maps; // "OLD=NEW". The last that fits wins.
	word_list includes, excludes;
	const char *root; // The folder from which relative patterns start, or NULL.
	bool drops_exception_branches;
};

#define SOURCE_RULES_LEAVE_NOTHING "--include-source and --exclude-source leave no source file"

bool source_rules_check(const struct source_rules *rules, struct error *err);

// The path itself, or its new form in scratch.
struct span source_rules_map(const struct source_rules *rules, struct span path,
                             struct buffer *scratch);

bool source_rules_keep(const struct source_rules *rules, struct span mapped_path);

// sum.c

// Set rules, and zero the rest.
struct coverage_sum {
	const struct source_rules *rules;
	bool keeps_test_names;
	struct coverage coverage;
	bool left_out_sources, left_out_branches;
	struct coverage checksums; // Of all tests together.
	VECTOR(struct queued_source) queue;
};

// Queues the sources of part, which must be sorted, and must stay until the next flush. Refuses
// all of it if a checksum shows that it is of another version of a source.
bool coverage_sum_queue(struct coverage_sum *sum, const struct coverage *part, uint64_t weight,
                        struct error *err);

// Adds what is queued. Each source is one task.
void coverage_sum_flush(struct coverage_sum *sum, struct pool *pool);

// Applies the rest of the rules, and sorts the sources.
void coverage_sum_finish(struct coverage_sum *sum);

void coverage_sum_free(struct coverage_sum *sum);

// Another compiler's branches and conditions are other ones, even where they have the same keys.
enum compiler_relation {
	SAME_COMPILER,
	UNKNOWN_COMPILER, // It counts as the same for a source in which all their keys agree.
	OTHER_COMPILER,
};

// Moves the sources of part into sum. Where the branches of two compilers meet, they are kept
// apart, and the source's path is added to unmatched.
void coverage_join(struct coverage *sum, struct coverage *part, enum compiler_relation relation,
                   span_list *unmatched);

// exclude.c

// Gives whether anything was dropped.
bool coverage_source_exclude(struct coverage_source *source,
                             const struct coverage_exclusions *exclusions);
void coverage_exclusions_free(struct coverage_exclusions *exclusions);

// Drops the records of the lines that the patch does not change.
void coverage_keep_changed(struct coverage *coverage);

// baseline.c

// Gives each source its totals in the baseline, and the lines that it has lost. patch, which may be
// NULL, leads from the baseline's sources to today's. Sources that have changed in some other way
// cannot be compared by line, and their paths are added to unmatched. The result is the number of
// sources that both have.
size_t coverage_compare(struct coverage *coverage, const struct coverage *baseline,
                        const struct patch *patch, span_list *unmatched);
