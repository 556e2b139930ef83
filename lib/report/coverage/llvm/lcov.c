// lcov.c: `export -format=lcov`. Its totals are the summary's, and do not count its own records.
#include "report/coverage/llvm/internal.h"

// A branch is known by its start. One in a macro is known by the expansions that lead to it, but
// not by its own start, so all branches of one use of a macro are summed.
struct keyed_branch {
	uint64_t first;
	const uint64_t *rest;
	uint32_t rest_size, number;
	const struct region_branch *branch;
};

struct branch_list {
	VECTOR(struct keyed_branch) all;
	uint32_t next_number;
	place_list trail;
	struct arena arena;
};

struct tracefile {
	const struct llvm_report *report;
	const struct llvm_export_options *options;
};

static inline void put_record(struct buffer *out, const char *tag, uint64_t number, char end)
{
	buffer_put_string(out, tag);
	buffer_put_decimal(out, number);
	buffer_put_char(out, end);
}

// A line break in a name or path would start a record of its own.
static void put_name(struct buffer *out, struct span name)
{
	buffer_put_span(out, name);
	char *end = out->data + out->size;
	for (char *at = end - name.size; (at = memchr(at, '\n', (size_t)(end - at)));)
		*at = ' ';
	buffer_put_char(out, '\n');
}

static void put_functions(struct buffer *out, const struct region_file *file)
{
	FOR_EACH_USE (use, file) {
		if (use->part)
			continue;
		put_record(out, "FN:", place_line(use->function->regions->start), ',');
		put_name(out, use->function->name);
	}
	FOR_EACH_USE (use, file) {
		if (use->part)
			continue;
		put_record(out, "FNDA:", use->function->regions->count, ',');
		put_name(out, use->function->name);
	}
}

static void put_lines(struct buffer *out, const struct region_file *file, struct segments *segments)
{
	segments_build(segments, file->uses, file->num_uses);
	struct line_walk walk = line_walk_over(segments);
	struct line_counts counts = {0};
	for (uint32_t line; line_walk_mapped(&walk, &line, &counts);) {
		for (; line <= counts.last_line; line++) {
			put_record(out, "DA:", line, ',');
			put_record(out, "", counts.count, '\n');
		}
	}
}

static void list_expanded_branches(void *state, struct part_use use)
{
	struct branch_list *list = state;
	const uint64_t *trail = NULL;
	if (part_is_main(use))
		return;
	FOR_EACH_BRANCH (branch, use) {
		if (!trail) {
			list->trail.count = 0;
			part_trail(use, &list->trail);
			trail = arena_copy(&list->arena, list->trail.items, list->trail.count,
			                   sizeof *trail);
		}
		if (!branch_is_all_folded(branch))
			*vector_push(&list->all) = (struct keyed_branch){
				trail[0], trail + 1, (uint32_t)list->trail.count - 1,
				list->next_number, branch};
		list->next_number++;
	}
}

static inline int compare_keys(const struct keyed_branch *a, const struct keyed_branch *b)
{
	if (a->first != b->first || (!a->rest_size && !b->rest_size))
		return compare_u64(a->first, b->first);
	return trail_compare(a->rest, a->rest_size, b->rest, b->rest_size);
}

static int compare_branches(const void *left, const void *right)
{
	const struct keyed_branch *a = left, *b = right;
	int order = compare_keys(a, b);
	return order ? order : compare_u64(a->number, b->number);
}

static void list_branches(struct branch_list *list, const struct region_file *file)
{
	FOR_EACH_USE (use, file)
		FOR_EACH_BRANCH (branch, *use)
			if (!branch_is_all_folded(branch))
				*vector_push(&list->all) = (struct keyed_branch){
					branch->start, .number = list->next_number++,
					.branch = branch};
	list->next_number = 0;
	FOR_EACH_USE (use, file)
		if (part_is_main(*use) && use->function->num_parts > 1)
			part_walk(*use, list_expanded_branches, list);
	STABLE_SORT(list->all.items, list->all.count, compare_branches);
}

// llvm-cov cuts every branch's count to 32 bits. Here only one is cut that means nothing anyway,
// as racing threads have made it wrap below zero.
static uint64_t printed_count(uint64_t count)
{
	return count > INT64_MAX ? (uint32_t)count : count;
}

static void put_branch(struct buffer *out, uint32_t line, uint64_t pair, const uint64_t *counts)
{
	for (size_t side = 0; side < SIDES; side++) {
		put_record(out, "BRDA:", line, ',');
		put_record(out, "", pair, ',');
		put_record(out, "", pair * SIDES + side, ',');
		if (counts[IF_TRUE] || counts[IF_FALSE])
			put_record(out, "", printed_count(counts[side]), '\n');
		else
			buffer_put_string(out, "-\n");
	}
}

static void put_branches(struct buffer *out, const struct region_file *file, bool unifies)
{
	struct branch_list list = {0};
	list_branches(&list, file);
	const struct keyed_branch *all = list.all.items;
	for (size_t i = 0, end = 0, pair = 0; i < list.all.count; i = end, pair++) {
		uint32_t line = place_line(all[i].first);
		if (i && place_line(all[i - 1].first) != line)
			pair = 0;
		uint64_t counts[SIDES] = {0};
		do {
			counts[IF_TRUE] += all[end].branch->counts[IF_TRUE];
			counts[IF_FALSE] += all[end].branch->counts[IF_FALSE];
			end++;
		} while (end < list.all.count && unifies && !compare_keys(&all[i], &all[end]));
		put_branch(out, line, pair, counts);
	}
	vector_free(&list.all);
	vector_free(&list.trail);
	arena_free(&list.arena);
}

static void put_ratio(struct buffer *out, const char *found, const char *hit,
                      struct coverage_ratio ratio)
{
	put_record(out, found, ratio.total, '\n');
	put_record(out, hit, ratio.covered, '\n');
}

static void put_file(void *shared, size_t index, struct buffer *out)
{
	const struct tracefile *tracefile = shared;
	const struct llvm_export_options *options = tracefile->options;
	const struct region_file *file = tracefile->report->files.items[index];
	CLEANUP(segments_free) struct segments segments = {0};
	struct coverage_totals totals = llvm_file_totals(tracefile->report, file, &segments);
	buffer_put_string(out, "SF:");
	put_name(out, file->path);
	if (!options->summary_only && !options->skips_functions)
		put_functions(out, file);
	put_ratio(out, "FNF:", "FNH:", totals.of[MEASURE_FUNCTIONS]);
	if (!options->summary_only)
		put_lines(out, file, &segments);
	if (!options->summary_only && !options->skips_branches)
		put_branches(out, file, options->unifies_instantiations);
	if (!options->skips_branches)
		put_ratio(out, "BRF:", "BRH:", totals.of[MEASURE_BRANCHES]);
	put_ratio(out, "LF:", "LH:", totals.of[MEASURE_LINES]);
	buffer_put_string(out, "end_of_record\n");
}

void llvm_export_lcov(const struct llvm_report *report, const struct llvm_export_options *options,
                      struct output *out)
{
	output_pieces(out, report->context->pool, report->files.count, put_file,
	              &(struct tracefile){report, options});
}
