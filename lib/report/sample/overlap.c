// The order of the floating-point steps is LLVM's, so that the last printed digits agree.
#include "algo/sort.h"
#include "report/sample/internal.h"
#include <inttypes.h>
#include <math.h>

#define TOLERANCE 0.000005

struct tally {
	uint64_t both, base_only, test_only;
};

// Of a pair of functions, or of the two programs.
struct figures {
	uint64_t base_sum, test_sum;
	uint64_t common, united, base_unique, test_unique;
	double similarity;
};

struct detail {
	const struct sample_root *root;
	struct figures figures;
};

struct comparison {
	const struct sample_overlap_options *options;
	uint64_t base_hot, test_hot;
	struct figures program;
	struct tally functions, hot_functions, hot_blocks;
	VECTOR(struct detail) details;
	struct buffer key;
};

enum sides { BASE_ONLY = -1, BOTH = 0, TEST_ONLY = 1 };

static void tally_up(struct tally *tally, bool in_base, bool in_test, uint64_t count)
{
	if (in_base || in_test)
		*(!in_test   ? &tally->base_only
		  : !in_base ? &tally->test_only
		             : &tally->both) += count;
}

// A line, or a whole tree that one side lacks. Gives how much it makes the functions differ.
static double add_unit(struct comparison *all, struct figures *pair, int sides, uint64_t base,
                       uint64_t test, uint64_t blocks)
{
	pair->common += MIN(base, test);
	pair->united += MAX(base, test);
	pair->base_unique += sides < BOTH ? base : 0;
	pair->test_unique += sides > BOTH ? test : 0;
	tally_up(&all->hot_blocks, base >= all->base_hot, test >= all->test_hot, blocks);
	return 1 - (1 - fabs(share_of(base, pair->base_sum) - share_of(test, pair->test_sum)));
}

static double add_lone_tree(struct comparison *all, struct figures *pair, int sides,
                            const struct sample_function *function)
{
	struct sample_tally lines =
		sample_tally_tree(function, sides < BOTH ? all->base_hot : all->test_hot);
	return add_unit(all, pair, sides, sides < BOTH ? lines.sum : 0,
	                sides < BOTH ? 0 : lines.sum, lines.num_hot);
}

// Moves *at to a line. NULL if none is left.
static const struct sample_count *seek_line(const struct sample_function *function, size_t *at)
{
	while (*at < function->num_counts && sample_role_of(&function->counts[*at]) != SAMPLE_LINE)
		++*at;
	return *at < function->num_counts ? &function->counts[*at] : NULL;
}

static double compare_lines(struct comparison *all, struct figures *pair,
                            const struct sample_function *base, const struct sample_function *test)
{
	double difference = 0;
	for (size_t i = 0, k = 0;;) {
		const struct sample_count *x = seek_line(base, &i), *y = seek_line(test, &k);
		if (!x && !y)
			return difference;
		int sides = !y ? BASE_ONLY : !x ? TEST_ONLY : sample_count_order(x, y);
		difference += add_unit(all, pair, sides, x && sides <= BOTH ? x->value : 0,
		                       y && sides >= BOTH ? y->value : 0, 1);
		i += sides <= BOTH;
		k += sides >= BOTH;
	}
}

static double compare_trees(struct comparison *all, struct figures *pair,
                            const struct sample_function *base, const struct sample_function *test)
{
	double difference = compare_lines(all, pair, base, test);
	for (size_t i = 0, k = 0; i < base->num_callees || k < test->num_callees;) {
		int sides = k == test->num_callees ? BASE_ONLY
		            : i == base->num_callees
		                    ? TEST_ONLY
		                    : sample_callee_order(&base->callees[i], &test->callees[k]);
		if (sides == BOTH)
			difference += 2 - 2 * compare_trees(all, pair, &base->callees[i++],
			                                    &test->callees[k++]);
		else
			difference += add_lone_tree(all, pair, sides,
			                            sides < BOTH ? &base->callees[i++]
			                                         : &test->callees[k++]);
	}
	return (2 - difference) / 2;
}

static bool is_asked_for(struct comparison *all, const struct sample_root *root, double similarity)
{
	const struct sample_overlap_options *options = all->options;
	if (similarity < share_of(options->similarity_cutoff, SUMMARY_SCALE))
		return true;
	if (!options->function || !*options->function)
		return false;
	all->key.size = 0;
	sample_put_key(&all->key, root);
	return span_contains(buffer_span(&all->key), span_of(options->function));
}

// Either may be NULL.
static void compare_roots(struct comparison *all, const struct sample_root *base,
                          const struct sample_root *test)
{
	struct figures *program = &all->program;
	struct sample_tally x =
		base ? sample_tally_tree(&base->function, all->base_hot) : (struct sample_tally){0};
	struct sample_tally y =
		test ? sample_tally_tree(&test->function, all->test_hot) : (struct sample_tally){0};
	struct figures pair = {x.sum, y.sum};
	if (base && test) {
		double inner = compare_trees(all, &pair, &base->function, &test->function);
		double base_weight = share_of(x.sum, program->base_sum),
		       test_weight = share_of(y.sum, program->test_sum);
		pair.similarity = (fabs(inner) < TOLERANCE ? 0 : inner) *
		                  (1 - fabs(base_weight - test_weight));
		program->similarity += pair.similarity * (base_weight / 2 + test_weight / 2);
	} else {
		add_unit(all, &pair, base ? BASE_ONLY : TEST_ONLY, x.sum, y.sum,
		         x.num_hot + y.num_hot);
	}
	program->common += pair.common;
	program->united += pair.united;
	program->base_unique += pair.base_unique;
	program->test_unique += pair.test_unique;
	tally_up(&all->functions, base, test, 1);
	tally_up(&all->hot_functions, base && x.max >= all->base_hot,
	         test && y.max >= all->test_hot, 1);
	if (test && (y.max >= all->options->value_cutoff ||
	             (base && is_asked_for(all, test, pair.similarity))))
		*vector_push(&all->details) = (struct detail){test, pair};
}

static void compare_profiles(struct comparison *all, const sample_root_list *base,
                             const sample_root_list *test)
{
	CLEANUP(table_free) struct table index = {0};
	CLEANUP(memory_release) bool *matched = memory_zeroed(base->count, sizeof *matched);
	sample_index_build(&index, base);
	for (size_t i = 0; i < test->count; i++) {
		uint32_t at = sample_index_find(&index, base->items, &test->items[i]);
		if (at != TABLE_ABSENT)
			matched[at] = true;
		compare_roots(all, at == TABLE_ABSENT ? NULL : &base->items[at], &test->items[i]);
	}
	for (size_t i = 0; i < base->count; i++)
		if (!matched[i])
			compare_roots(all, &base->items[i], NULL);
	if (fabs(all->program.similarity - 1) < TOLERANCE)
		all->program.similarity = 1;
}

static void put_tally(struct buffer *out, const char *title, const char *things, struct tally tally)
{
	buffer_printf(out,
	              "  %s overlap: %.3f%%\n    overlap %s: %" PRIu64
	              "\n    %s unique in base profile: %" PRIu64
	              "\n    %s unique in test profile: %" PRIu64 "\n",
	              title,
	              share_of(tally.both, tally.both + tally.base_only + tally.test_only) * 100,
	              things, tally.both, things, tally.base_only, things, tally.test_only);
}

static void put_program(const struct comparison *all, struct buffer *out)
{
	const struct figures *program = &all->program;
	buffer_printf(out,
	              "Profile overlap information for base_profile: %s and test_profile: %s\n"
	              "Program level:\n"
	              "  Whole program profile similarity: %.3f%%\n"
	              "  Whole program sample overlap: %.3f%%\n"
	              "    percentage of samples unique in base profile: %.3f%%\n"
	              "    percentage of samples unique in test profile: %.3f%%\n"
	              "    total samples in base profile: %" PRIu64 "\n"
	              "    total samples in test profile: %" PRIu64 "\n",
	              all->options->base_path, all->options->test_path, program->similarity * 100,
	              share_of(program->common, program->united) * 100,
	              share_of(program->base_unique, program->base_sum) * 100,
	              share_of(program->test_unique, program->test_sum) * 100, program->base_sum,
	              program->test_sum);
	put_tally(out, "Function", "functions", all->functions);
	put_tally(out, "Hot-function", "hot functions", all->hot_functions);
	put_tally(out, "Hot-block", "hot blocks", all->hot_blocks);
}

static const struct column {
	size_t start;
	const char *title;
} columns[] = {
	{0, "Base weight"},   {15, "Test weight"},  {30, "Similarity"},
	{43, "Overlap"},      {53, "Base unique"},  {67, "Test unique"},
	{81, "Base samples"}, {96, "Test samples"}, {111, "Function name"},
};

static void put_detail(const struct detail *detail, const struct figures *program,
                       struct sample_row row)
{
	const struct figures *pair = &detail->figures;
	const double shares[] = {
		share_of(pair->base_sum, program->base_sum),
		share_of(pair->test_sum, program->test_sum),
		pair->similarity,
		share_of(pair->common, pair->united),
		share_of(pair->base_unique, pair->base_sum),
		share_of(pair->test_unique, pair->test_sum),
	};
	size_t at = 0;
	for (; at < COUNT_OF(shares); at++)
		buffer_printf(at ? sample_row_cell(row, columns[at].start) : row.out, "%.2f%%",
		              shares[at] * 100);
	buffer_put_decimal(sample_row_cell(row, columns[at].start), pair->base_sum);
	buffer_put_decimal(sample_row_cell(row, columns[at + 1].start), pair->test_sum);
	sample_put_key(sample_row_cell(row, columns[at + 2].start), detail->root);
}

static int detail_order(const void *a, const void *b)
{
	return compare_u64(((const struct detail *)b)->figures.base_sum,
	                   ((const struct detail *)a)->figures.base_sum);
}

static void put_details(struct comparison *all, struct output *out)
{
	STABLE_SORT(all->details.items, all->details.count, detail_order);
	buffer_put_string(&out->pending, "Function-level details:\n");
	struct sample_row row = sample_row_begin(&out->pending);
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		buffer_put_string(i ? sample_row_cell(row, columns[i].start) : row.out,
		                  columns[i].title);
	buffer_put_char(row.out, '\n');
	for (size_t i = 0; i < all->details.count; i++) {
		row = sample_row_begin(&out->pending);
		put_detail(&all->details.items[i], &all->program, row);
		buffer_put_char(row.out, '\n');
		output_drain(out);
	}
}

// Says so if it is 0.
static uint64_t sum_of(const struct sample_profile *profile, const char *path, struct buffer *out)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < profile->roots.count; i++)
		sum += sample_tally_tree(&profile->roots.items[i].function, 0).sum;
	if (!sum)
		buffer_printf(out, "Sum of sample counts for profile %s is 0.\n", path);
	return sum;
}

void sample_overlap(const struct sample_profile *base, const struct sample_profile *test,
                    const struct sample_overlap_options *options, struct output *out)
{
	struct comparison all = {options, sample_threshold_of(&base->summary, options->hot),
	                         sample_threshold_of(&test->summary, options->hot)};
	all.program.base_sum = sum_of(base, options->base_path, &out->pending);
	all.program.test_sum = sum_of(test, options->test_path, &out->pending);
	if (!all.program.base_sum || !all.program.test_sum)
		return;
	compare_profiles(&all, &base->roots, &test->roots);
	put_program(&all, &out->pending);
	if (all.details.count)
		put_details(&all, out);
	vector_free(&all.details);
	buffer_free(&all.key);
}
