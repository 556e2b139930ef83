// unify.c: turns the regions of a file into records that count each thing once.
#include "algo/sort.h"
#include "model/coverage/regions.h"

// A branch or a decision. Its trail leads from the use of a macro, if it is in one, to its own
// start and end. The instances of a template have the same trail.
struct placed {
	const uint64_t *trail;
	size_t trail_size;
	const void *item;
};

struct placing {
	VECTOR(struct placed) branches, decisions;
	place_list trail;
	struct arena arena;
};

// A static function's name starts with that of its file and a colon, which an Objective-C
// selector has too.
static struct span without_file(struct span name)
{
	if (!memchr(name.data, ':', name.size) && !memchr(name.data, ';', name.size))
		return name;
	if (!name.size ||
	    (!memchr(name.data, ':', name.size) && !memchr(name.data, ';', name.size)))
		return name;
	const char *selector =
		span_ends_with(name, span_of("]")) ? span_find_last(name, '[') : NULL;
	size_t at = selector ? (size_t)(selector - name.data) : name.size;
	while (at && name.data[at - 1] != ':' && name.data[at - 1] != ';')
		at--;
	return at < name.size ? span_from(name, at) : name;
}

static void add_function(struct coverage_source *source, struct part_use use)
{
	const struct region *head = function_head(use.function);
	uint64_t end = head->end;
	FOR_EACH_REGION (region, use)
		end = MAX(end, region->end);
	*vector_push(&source->functions) = (struct coverage_function){
		place_line(head->start), place_line(end),
		arena_copy_span(&source->arena, without_file(use.function->name)),
		use.function->regions->count};
}

static struct coverage_range range_of(uint64_t start, uint64_t end, uint64_t count)
{
	return (struct coverage_range){place_line(start), place_column(start), place_line(end),
	                               place_column(end), count};
}

static bool is_unrun(const struct segment *segment)
{
	return segment->has_count && !segment->count && !segment->is_gap;
}

static void add_lines(struct coverage_source *source, const struct segments *segments)
{
	struct line_walk walk = line_walk_over(segments);
	struct line_counts counts = {0};
	for (uint32_t line; line_walk_mapped(&walk, &line, &counts);)
		for (; line <= counts.last_line; line++)
			*vector_push(&source->lines) = (struct coverage_line){line, counts.count};
}

// Programs that were built with different #if settings skip different text of one function, and
// what one skips would hide the lines of another. Gives each use the number of its variant, from 0,
// and returns the highest.
static uint32_t number_variants(const struct region_file *file, uint32_t *variants)
{
	CLEANUP(table_free) struct table names = {0}, variant_by_skips = {0};
	uint32_t highest = 0;
	for (size_t i = 0; i < file->num_uses; i++) {
		struct part_use use = file->uses[i];
		// A placeholder for a function that was not compiled skips nothing.
		if (!part_is_main(use) ||
		    (function_num_regions(use.function) == 1 && !use.function->regions->count))
			continue;
		uint64_t name = table_key_of_bytes(without_file(use.function->name)), skips = name;
		FOR_EACH_REGION (region, use)
			if (region->kind == REGION_SKIPPED)
				skips = table_key_of_pair(skips + region->start, region->end);
		uint32_t known = 0;
		for (struct table_probe probe = table_probe(&names, name);
		     table_next(&probe) != TABLE_ABSENT;)
			known++;
		variants[i] = table_intern(&variant_by_skips, skips, known);
		if (variants[i] == known)
			table_add(&names, name, known);
		highest = MAX(highest, variants[i]);
	}
	return highest;
}

static struct part_use without_counts(struct part_use use, struct arena *arena)
{
	struct region_function *copy = arena_copy(arena, use.function, 1, sizeof *copy);
	size_t count = function_num_regions(copy);
	copy->regions = arena_copy(arena, copy->regions, count, sizeof *copy->regions);
	for (size_t i = 0; i < count; i++)
		copy->regions[i].count = 0;
	return (struct part_use){copy, use.part};
}

// The other functions take part without their counts, or else a lambda's lines would get those of
// the function around it.
static void add_variant_lines(struct coverage_source *source, const struct region_file *file,
                              const uint32_t *variants, uint32_t variant)
{
	CLEANUP(vector_free) VECTOR(struct part_use) uses = {0};
	CLEANUP(table_free) struct table starts = {0};
	CLEANUP(arena_free) struct arena arena = {0};
	for (size_t i = 0; i < file->num_uses; i++) {
		if (variants[i] != variant)
			continue;
		*vector_push(&uses) = file->uses[i];
		table_intern(&starts, function_head(file->uses[i].function)->start, 0);
	}
	for (size_t i = 0; variant && i < file->num_uses; i++)
		if (!variants[i] && part_is_main(file->uses[i]) &&
		    table_get(&starts, function_head(file->uses[i].function)->start) ==
		            TABLE_ABSENT)
			*vector_push(&uses) = without_counts(file->uses[i], &arena);
	CLEANUP(segments_free) struct segments segments = {0};
	segments_build(&segments, uses.items, uses.count);
	add_lines(source, &segments);
}

static void add_text(struct coverage_source *source, const struct region_file *file)
{
	CLEANUP(segments_free) struct segments segments = {0};
	segments_build(&segments, file->uses, file->num_uses);
	CLEANUP(memory_release)
	uint32_t *variants = memory_zeroed(file->num_uses, sizeof *variants);
	uint32_t highest = number_variants(file, variants);
	if (!highest)
		add_lines(source, &segments);
	for (uint32_t variant = 0; highest && variant <= highest; variant++)
		add_variant_lines(source, file, variants, variant);
	for (size_t i = 0; i < segments.regions.count; i++) {
		const struct region *region = &segments.regions.items[i];
		if (region->kind == REGION_CODE)
			*vector_push(&source->regions) =
				range_of(region->start, region->end, region->count);
	}
	const struct segment *list = segments.list.items;
	for (size_t i = 0, first = 0; i < segments.list.count; i++) {
		if (is_unrun(&list[i]))
			continue;
		if (list[first].place < list[i].place)
			*vector_push(&source->unrun_stretches) =
				range_of(list[first].place, list[i].place, 0);
		first = i + 1;
	}
}

static struct placed place(struct placing *placing, struct part_use use, uint64_t start,
                           uint64_t end, const void *item)
{
	place_list *trail = &placing->trail;
	trail->count = 0;
	part_trail(use, trail);
	*vector_push(trail) = start;
	*vector_push(trail) = end;
	return (struct placed){
		arena_copy(&placing->arena, trail->items, trail->count, sizeof *trail->items),
		trail->count, item};
}

static void place_branches(void *state, struct part_use use)
{
	struct placing *placing = state;
	FOR_EACH_BRANCH (branch, use)
		if (!branch_is_all_folded(branch))
			*vector_push(&placing->branches) =
				place(placing, use, branch->start, branch->end, branch);
}

static void place_decisions(struct placing *placing, const struct region_function *function)
{
	for (size_t i = 0; i < function->num_decisions; i++) {
		const struct decision *decision = &function->decisions[i];
		*vector_push(&placing->decisions) =
			place(placing, (struct part_use){function, decision->part}, decision->start,
		              decision->end, decision);
	}
}

static int compare_trails(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;
	return trail_compare(a->trail, a->trail_size, b->trail, b->trail_size);
}

static uint16_t short_column(uint64_t place)
{
	return place_column(place) > UINT16_MAX ? 0 : (uint16_t)place_column(place);
}

// The sort of the source then sums the instances, which share line, block and id.
static void add_branches(struct coverage_source *source, struct placed *all, size_t count)
{
	STABLE_SORT(all, count, compare_trails);
	uint32_t block = 0;
	for (size_t i = 0; i < count; i++) {
		const struct region_branch *branch = all[i].item;
		uint64_t start = all[i].trail[0];
		if (i && compare_trails(&all[i - 1], &all[i]))
			block = place_line(all[i - 1].trail[0]) == place_line(start) ? block + 1
			                                                             : 0;
		bool reached = branch->counts[IF_TRUE] || branch->counts[IF_FALSE];
		unsigned of_both = (reached ? 0 : BRANCH_UNREACHED) |
		                   (all[i].trail_size > 2 ? BRANCH_IN_MACRO : 0);
		for (uint32_t side = 0; side < SIDES; side++) {
			unsigned flags = side == IF_TRUE ? BRANCH_IF_TRUE : BRANCH_IF_FALSE;
			if (!branch->folded[side])
				*vector_push(&source->branches) = (struct coverage_branch){
					.line = place_line(start),
					.block = block,
					.id = side,
					.column = short_column(start),
					.flags = (uint16_t)(flags | of_both),
					.count = branch->counts[side],
				};
		}
	}
}

// Indexes go on through the decisions of a line, so that two of one size stay apart.
static void add_conditions(struct coverage_source *source, struct placed *all, size_t count)
{
	STABLE_SORT(all, count, compare_trails);
	uint32_t first = 0, next = 0;
	for (size_t i = 0; i < count; i++) {
		const struct decision *decision = all[i].item;
		uint32_t line = place_line(all[i].trail[0]);
		if (i && compare_trails(&all[i - 1], &all[i]))
			first = next = place_line(all[i - 1].trail[0]) == line ? next : 0;
		next = MAX(next, first + decision->num_conditions);
		for (uint32_t index = 0; index < decision->num_conditions; index++) {
			const struct decision_condition *condition = &decision->conditions[index];
			// Inside a macro, only its use has a place in this file.
			uint64_t start =
				all[i].trail_size == 2 ? condition->start : all[i].trail[0];
			for (int outcome = 0; outcome < 2 && !condition->is_constant; outcome++)
				*vector_push(&source->conditions) = (struct coverage_condition){
					.line = line,
					.size = decision->num_conditions,
					.index = first + index,
					.column_line = place_line(start),
					.column = short_column(start),
					.outcome = outcome,
					.count = condition->has_pair,
				};
		}
	}
}

void region_file_unify(const struct region_file *file, struct coverage_source *source)
{
	struct placing placing = {0};
	for (const struct part_use *use = file->uses; use < file->uses + file->num_uses; use++) {
		prefetch_uses(use, file->uses + file->num_uses);
		if (use->function->parts[use->part].expanded_by == NOT_EXPANDED)
			part_walk(*use, place_branches, &placing);
		if (part_is_main(*use)) {
			add_function(source, *use);
			place_decisions(&placing, use->function);
		}
	}
	add_text(source, file);
	add_branches(source, placing.branches.items, placing.branches.count);
	add_conditions(source, placing.decisions.items, placing.decisions.count);
	source->built_ns = file->built_ns;
	coverage_source_sort(source);
	vector_free(&placing.branches);
	vector_free(&placing.decisions);
	vector_free(&placing.trail);
	arena_free(&placing.arena);
}
