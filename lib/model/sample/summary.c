#include "model/sample/sample.h"

#define ROOTS_FOR_A_THREAD 1024

struct share {
	struct sample_root *roots;
	size_t num_roots;
	struct sample_summary summary;
	struct histogram histogram;
};

static void count_tree(struct share *share, const struct sample_function *function)
{
	for (size_t i = 0; i < function->num_counts; i++) {
		const struct sample_count *count = &function->counts[i];
		if (sample_role_of(count) != SAMPLE_LINE)
			continue;
		share->summary.total += count->value;
		share->summary.max_count = MAX(share->summary.max_count, count->value);
		share->summary.num_counts++;
		histogram_add(&share->histogram, count->value);
	}
	// A duplicated callee counts through its top-level copy.
	for (size_t i = 0; i < function->num_callees; i++)
		if (!(function->callees[i].attributes & SAMPLE_DUPLICATED_INTO_BASE))
			count_tree(share, &function->callees[i]);
}

static void count_share(void *shares, size_t index)
{
	struct share *share = (struct share *)shares + index;
	for (size_t i = 0; i < share->num_roots; i++) {
		sample_prefetch_roots(&(sample_root_list){share->roots, share->num_roots}, i);
		share->summary.max_head =
			MAX(share->summary.max_head, share->roots[i].function.head);
		count_tree(share, &share->roots[i].function);
	}
}

static struct sample_summary summarize(const sample_root_list *roots, struct summary_row *rows,
                                       struct pool *pool)
{
	size_t grain = MAX(divide_up(roots->count, 4 * pool_threads(pool)), ROOTS_FOR_A_THREAD);
	size_t num_shares = divide_up(roots->count, grain);
	CLEANUP(memory_release) struct share *shares = memory_zeroed(num_shares, sizeof *shares);
	for (size_t i = 0; i < num_shares; i++) {
		shares[i].roots = roots->items + i * grain;
		shares[i].num_roots = MIN(grain, roots->count - i * grain);
	}
	pool_for(pool, num_shares, count_share, shares);
	struct sample_summary all = {
		.num_functions = roots->count, .rows = rows, .num_rows = SUMMARY_CUTOFFS};
	CLEANUP(histogram_free) struct histogram histogram = {0};
	for (struct share *share = shares; share < shares + num_shares; share++) {
		all.total += share->summary.total;
		all.num_counts += share->summary.num_counts;
		all.max_count = MAX(all.max_count, share->summary.max_count);
		all.max_head = MAX(all.max_head, share->summary.max_head);
		histogram_join(&histogram, &share->histogram);
		histogram_free(&share->histogram);
	}
	histogram_rows(&histogram, all.total, summary_default_cutoffs, SUMMARY_CUTOFFS, rows);
	return all;
}

void sample_summarize(struct sample_profile *profile, bool per_context, struct pool *pool)
{
	struct summary_row *rows =
		ARENA_ARRAY(&profile->arena, struct summary_row, SUMMARY_CUTOFFS);
	if (!profile->traits.contexts || per_context) {
		profile->summary = summarize(&profile->roots, rows, pool);
		return;
	}
	CLEANUP(arena_free) struct arena scratch = {0};
	CLEANUP(vector_free) sample_root_list leaves = {0};
	vector_reserve(&leaves, profile->roots.count);
	for (size_t i = 0; i < profile->roots.count; i++)
		*vector_push(&leaves) = profile->roots.items[i];
	sample_drop_contexts(&(struct sample_adder){&scratch, SAMPLE_OTHER_RUNS}, &leaves);
	profile->summary = summarize(&leaves, rows, pool);
}

uint64_t sample_threshold_of(const struct sample_summary *summary,
                             struct sample_threshold threshold)
{
	if (threshold.has_count)
		return threshold.count;
	for (size_t i = 0; i < summary->num_rows; i++)
		if (summary->rows[i].cutoff >= threshold.cutoff || i + 1 == summary->num_rows)
			return summary->rows[i].min_count;
	return 0;
}
