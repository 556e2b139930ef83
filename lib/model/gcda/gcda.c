#include "model/gcda/gcda.h"

struct gcda_counters gcda_arcs(const struct gcda_file *file, const struct gcda_function *function)
{
	bool has_arcs = function->counters && file->num_kinds && !file->kinds[0]->number;
	return has_arcs ? function->counters[0] : (struct gcda_counters){0};
}

static void totals_add(struct gcda_totals *totals, struct gcda_totals more)
{
	totals->sum = gcda_add(totals->sum, more.sum);
	totals->max = MAX(totals->max, more.max);
}

struct gcda_totals gcda_function_totals(const struct gcda_file *file,
                                        const struct gcda_function *function)
{
	struct gcda_counters arcs = gcda_arcs(file, function);
	struct gcda_totals totals = {0};
	for (size_t i = 0; arcs.values && i < arcs.count; i++)
		totals_add(&totals, (struct gcda_totals){arcs.values[i], arcs.values[i]});
	return totals;
}

struct gcda_totals gcda_file_totals(const struct gcda_file *file)
{
	struct gcda_totals totals = {0};
	for (size_t i = 0; i < file->num_functions; i++)
		totals_add(&totals, gcda_function_totals(file, &file->functions[i]));
	return totals;
}

struct gcda_totals gcda_tree_totals(const struct gcda_tree *tree)
{
	struct gcda_totals totals = {0};
	for (size_t i = 0; i < tree->count; i++)
		totals_add(&totals, gcda_file_totals(&tree->objects[i].file));
	return totals;
}

uint64_t gcda_runs(const struct gcda_file *file)
{
	uint64_t runs = file->runs;
	for (size_t i = 0; i < file->num_programs; i++) {
		if (file->programs[i].of_object)
			return file->programs[i].runs;
		runs += file->programs[i].runs;
	}
	return runs;
}

void gcda_file_free(struct gcda_file *file)
{
	arena_free(&file->arena);
	*file = (struct gcda_file){0};
}

void gcda_tree_free(struct gcda_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		gcda_file_free(&tree->objects[i].file);
	memory_free(tree->objects);
	*tree = (struct gcda_tree){0};
}
