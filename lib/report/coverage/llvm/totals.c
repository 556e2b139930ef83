// totals.c: llvm-cov's summaries. They add up functions, so a lambda's lines count twice and a
// macro's not at all.
#include "report/coverage/llvm/internal.h"

static void count_in(struct coverage_ratio *ratio, bool is_covered, uint64_t amount)
{
	ratio->total += amount;
	ratio->covered += is_covered ? amount : 0;
}

static void count_branches(void *ratio, struct part_use use)
{
	FOR_EACH_BRANCH (branch, use)
		for (size_t side = 0; side < SIDES; side++)
			count_in(ratio, branch->counts[side], !branch->folded[side]);
}

struct coverage_totals llvm_function_totals(const struct region_function *function,
                                            struct segments *scratch)
{
	struct coverage_totals totals = {0};
	struct part_use main = {function, function->main_part};
	count_in(&totals.of[MEASURE_INSTANTIATIONS], function->regions->count, 1);
	for (size_t i = 0; i < function_num_regions(function); i++)
		count_in(&totals.of[MEASURE_REGIONS], function->regions[i].count,
		         function->regions[i].kind == REGION_CODE);
	part_walk(main, count_branches, &totals.of[MEASURE_BRANCHES]);
	for (size_t i = 0; i < function->num_decisions; i++) {
		const struct decision *decision = &function->decisions[i];
		for (size_t j = 0; j < decision->num_conditions && decision->part == main.part; j++)
			count_in(&totals.of[MEASURE_MCDC], decision->conditions[j].has_pair,
			         !decision->conditions[j].is_constant);
	}
	segments_build(scratch, &main, 1);
	struct line_walk walk = line_walk_over(scratch);
	struct line_counts counts = {0};
	for (uint32_t line; line_walk_mapped(&walk, &line, &counts);)
		count_in(&totals.of[MEASURE_LINES], counts.count, counts.last_line - line + 1);
	return totals;
}

void llvm_list_instances(const struct region_file *file, instance_list *instances)
{
	FOR_EACH_USE (use, file) {
		prefetch_uses(use, file->uses + file->num_uses);
		if (part_is_main(*use))
			*vector_push(instances) = (struct sort_item){
				function_head(use->function)->start, (uint32_t)(use - file->uses)};
	}
	sort_by_key(instances->items, instances->count);
}

// All files lie in one array, by path.
static int compare_files(const void *left, const void *right)
{
	const struct region_file *const *a = left, *const *b = right;
	return (*a > *b) - (*a < *b);
}

void llvm_sort_files(struct llvm_report *report)
{
	STABLE_SORT(report->files.items, report->files.count, compare_files);
}

// Each figure of a template is the best of any one instance, and not their union.
static void add_instance(struct coverage_totals *group, const struct coverage_totals *instance)
{
	for (size_t i = 0; i < MEASURES; i++) {
		struct coverage_ratio *ratio = &group->of[i], own = instance->of[i];
		if (i == MEASURE_INSTANTIATIONS)
			count_in(ratio, own.covered, 1);
		else
			*ratio = (struct coverage_ratio){MAX(ratio->covered, own.covered),
			                                 MAX(ratio->total, own.total)};
	}
}

static void prefetch_function(const struct region_function *function)
{
	size_t num_regions = function_num_regions(function);
	for (size_t i = 0; i < num_regions; i += CACHE_LINE / sizeof(struct region))
		prefetch(&function->regions[i]);
	for (size_t i = 0; i < function_num_branches(function); i++)
		prefetch(&function->branches[i]);
}

struct coverage_totals llvm_file_totals(const struct llvm_report *report,
                                        const struct region_file *file, struct segments *scratch)
{
	CLEANUP(vector_free) instance_list instances = {0};
	llvm_list_instances(file, &instances);
	struct coverage_totals totals = {0};
	for (size_t i = 0; i < instances.count;) {
		struct coverage_totals group = {0};
		uint64_t start = instances.items[i].key, count = 0;
		for (; i < instances.count && instances.items[i].key == start; i++) {
			const struct region_function *function =
				file->uses[instances.items[i].index].function;
			if (i + 1 < instances.count)
				prefetch_function(
					file->uses[instances.items[i + 1].index].function);
			count += function->regions->count;
			if (!is_chosen(report, function))
				continue;
			struct coverage_totals instance = llvm_function_totals(function, scratch);
			add_instance(&group, &instance);
		}
		count_in(&group.of[MEASURE_FUNCTIONS], count,
		         group.of[MEASURE_INSTANTIATIONS].total > 0);
		coverage_totals_add(&totals, &group);
	}
	return totals;
}

struct row_filling {
	const struct llvm_report *report;
	struct coverage_row *rows;
};

static void fill_row(void *shared, size_t index)
{
	const struct row_filling *filling = shared;
	const struct region_file *file = filling->report->files.items[index];
	CLEANUP(segments_free) struct segments scratch = {0};
	filling->rows[index] = (struct coverage_row){
		file->path, llvm_file_totals(filling->report, file, &scratch)};
}

struct coverage_row *llvm_file_rows(const struct llvm_report *report)
{
	struct coverage_row *rows = memory_alloc(report->files.count, sizeof *rows);
	pool_for(report->context->pool, report->files.count, fill_row,
	         &(struct row_filling){report, rows});
	return rows;
}
