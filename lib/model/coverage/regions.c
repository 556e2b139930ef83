#include "model/coverage/regions.h"

#include "algo/sort.h"

const struct region *function_head(const struct region_function *function)
{
	const struct function_part *main = &function->parts[function->main_part];
	bool is_empty = main[0].first_region == main[1].first_region;
	return &function->regions[is_empty ? 0 : main->first_region];
}

void part_trail(struct part_use use, place_list *trail)
{
	const struct region_function *function = use.function;
	size_t first = trail->count;
	for (uint32_t by = function->parts[use.part].expanded_by; by != NOT_EXPANDED;
	     by = function->parts[function->regions[by].part].expanded_by)
		*vector_push(trail) = function->regions[by].start;
	for (size_t end = trail->count; first + 1 < end; first++, end--) {
		uint64_t inner = trail->items[first];
		trail->items[first] = trail->items[end - 1];
		trail->items[end - 1] = inner;
	}
}

int trail_compare(const uint64_t *a, size_t a_size, const uint64_t *b, size_t b_size)
{
	for (size_t i = 0; i < MIN(a_size, b_size); i++)
		if (a[i] != b[i])
			return compare_u64(a[i], b[i]);
	return compare_u64(a_size, b_size);
}

void part_walk(struct part_use use, void (*visit)(void *state, struct part_use use), void *state)
{
	FOR_EACH_REGION (region, use)
		if (region->kind == REGION_EXPANSION)
			part_walk((struct part_use){use.function, region->target}, visit, state);
	visit(state, use);
}

// Lists the files that have uses, by path, and gives each one's new index.
static void list_files(struct region_coverage *coverage, const struct region_file *files,
                       size_t num_files, const size_t *num_uses, uint32_t *new_index)
{
	CLEANUP(memory_release) struct span *paths = memory_alloc(num_files, sizeof *paths);
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(num_files, sizeof *order);
	size_t count = 0;
	for (uint32_t i = 0; i < num_files; i++) {
		paths[i] = files[i].path;
		if (num_uses[i])
			order[count++].index = i;
	}
	sort_by_name(NULL, order, count, paths);
	coverage->files = ARENA_ARRAY(&coverage->arena, struct region_file, count);
	coverage->num_files = count;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t old = order[i].index;
		new_index[old] = i;
		coverage->files[i] = (struct region_file){
			.path = arena_copy_span(&coverage->arena, paths[old]),
			.uses = ARENA_ARRAY(&coverage->arena, struct part_use, num_uses[old]),
			.built_ns = files[old].built_ns,
		};
	}
}

void region_coverage_index(struct region_coverage *coverage, const struct region_file *files,
                           size_t num_files)
{
	CLEANUP(memory_release) size_t *num_uses = memory_zeroed(num_files, sizeof *num_uses);
	CLEANUP(memory_release) uint32_t *new_index = memory_alloc(num_files, sizeof *new_index);
	for (size_t i = 0; i < coverage->num_functions; i++)
		for (uint32_t part = 0; part < coverage->functions[i].num_parts; part++)
			num_uses[coverage->functions[i].parts[part].file]++;
	list_files(coverage, files, num_files, num_uses, new_index);
	for (size_t i = 0; i < coverage->num_functions; i++) {
		const struct region_function *function = &coverage->functions[i];
		for (uint32_t part = 0; part < function->num_parts; part++) {
			uint32_t *index = &function->parts[part].file;
			*index = new_index[*index];
			struct region_file *file = &coverage->files[*index];
			file->uses[file->num_uses++] = (struct part_use){function, part};
		}
	}
}

void region_coverage_free(struct region_coverage *coverage)
{
	arena_free(&coverage->arena);
	*coverage = (struct region_coverage){0};
}
