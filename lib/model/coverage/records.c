// records.c: the key of each kind of record, and how two records with one key add up.
#include "algo/sort.h"
#include "model/coverage/coverage.h"

#define INLINED __attribute__((always_inline)) static inline

// The functions that take one are inlined, so that its members are constants there.
struct record_type {
	size_t width;
	stable_order *order;
	void (*add)(void *sum, const void *part, uint64_t weight);
	// Makes a record that is new to a sum its own: weights it, and copies its strings.
	void (*adopt)(void *record, uint64_t weight, struct arena *arena);
};

static uint64_t weighted_sum(uint64_t sum, uint64_t count, uint64_t weight)
{
	bool overflowed = false;
	return saturating_add(sum, count, weight, UINT64_MAX, &overflowed);
}

static uint64_t pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

// Of two places, where 0 is unknown. Either order of the inputs must give the same.
static uint64_t lower_known(uint64_t a, uint64_t b)
{
	return a && b ? MIN(a, b) : MAX(a, b);
}

static int order_lines(const void *a, const void *b)
{
	// A checksum starts with its line too.
	return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_line(void *to, const void *from, uint64_t weight)
{
	struct coverage_line *sum = to;
	sum->count = weighted_sum(sum->count, ((const struct coverage_line *)from)->count, weight);
}

static void adopt_line(void *record, uint64_t weight, struct arena *arena)
{
	(void)arena;
	struct coverage_line *line = record;
	line->count = weighted_sum(0, line->count, weight);
}

static void add_checksum(void *to, const void *from, uint64_t weight)
{
	(void)weight;
	struct coverage_checksum *sum = to;
	if (!span_equal(sum->digest, ((const struct coverage_checksum *)from)->digest))
		sum->digest.size = 0;
}

static void adopt_checksum(void *record, uint64_t weight, struct arena *arena)
{
	(void)weight;
	struct coverage_checksum *checksum = record;
	checksum->digest = arena_copy_span(arena, checksum->digest);
}

static int order_functions(const void *a, const void *b)
{
	return span_compare(((const struct coverage_function *)a)->name,
	                    ((const struct coverage_function *)b)->name);
}

static void add_function(void *to, const void *from, uint64_t weight)
{
	struct coverage_function *sum = to;
	const struct coverage_function *part = from;
	sum->count = weighted_sum(sum->count, part->count, weight);
	if (part->line == sum->line) {
		sum->end_line = MAX(sum->end_line, part->end_line);
	} else if (part->line == lower_known(part->line, sum->line)) {
		sum->line = part->line;
		sum->end_line = part->end_line;
	}
}

static void adopt_function(void *record, uint64_t weight, struct arena *arena)
{
	struct coverage_function *function = record;
	function->count = weighted_sum(0, function->count, weight);
	function->name = arena_copy_span(arena, function->name);
}

INLINED int order_branches(const void *first, const void *second)
{
	const struct coverage_branch *a = first, *b = second;
	int order = compare_u64(pair(a->line, a->block), pair(b->line, b->block));
	if (order)
		return order;
	if (a->label && b->label)
		return strcmp(a->label, b->label);
	return compare_u64(pair(a->label != NULL, a->id), pair(b->label != NULL, b->id));
}

static void add_branch(void *to, const void *from, uint64_t weight)
{
	struct coverage_branch *sum = to;
	const struct coverage_branch *part = from;
	sum->count = weighted_sum(sum->count, part->count, weight);
	sum->flags &= part->flags;
	sum->column = (uint16_t)lower_known(sum->column, part->column);
}

static void adopt_branch(void *record, uint64_t weight, struct arena *arena)
{
	struct coverage_branch *branch = record;
	branch->count = weighted_sum(0, branch->count, weight);
	branch->label = arena_copy_string(arena, branch->label);
}

static int order_conditions(const void *first, const void *second)
{
	const struct coverage_condition *a = first, *b = second;
	int order = compare_u64(pair(a->line, a->size), pair(b->line, b->size));
	return order ? order
	             : compare_u64(pair(a->index, !a->outcome), pair(b->index, !b->outcome));
}

static void add_condition(void *to, const void *from, uint64_t weight)
{
	struct coverage_condition *sum = to;
	const struct coverage_condition *part = from;
	sum->count = weighted_sum(sum->count, part->count, weight);
	sum->ignored &= part->ignored;
	sum->column = (uint16_t)lower_known(sum->column, part->column);
	if (sum->label && (!part->label || strcmp(sum->label, part->label) != 0))
		sum->label = NULL;
}

static void adopt_condition(void *record, uint64_t weight, struct arena *arena)
{
	struct coverage_condition *condition = record;
	condition->count = weighted_sum(0, condition->count, weight);
	condition->label = arena_copy_string(arena, condition->label);
}

// The outer one of two that start together comes first.
static int order_ranges(const void *first, const void *second)
{
	const struct coverage_range *a = first, *b = second;
	int order = compare_u64(pair(a->line, a->column), pair(b->line, b->column));
	return order ? order
	             : compare_u64(pair(b->end_line, b->end_column),
	                           pair(a->end_line, a->end_column));
}

static void add_range(void *to, const void *from, uint64_t weight)
{
	struct coverage_range *sum = to;
	sum->count = weighted_sum(sum->count, ((const struct coverage_range *)from)->count, weight);
}

static void adopt_range(void *record, uint64_t weight, struct arena *arena)
{
	(void)arena;
	struct coverage_range *range = record;
	range->count = weighted_sum(0, range->count, weight);
}

static const struct record_type lines = {sizeof(struct coverage_line), order_lines, add_line,
                                         adopt_line};
static const struct record_type checksums = {sizeof(struct coverage_checksum), order_lines,
                                             add_checksum, adopt_checksum};
static const struct record_type functions = {sizeof(struct coverage_function), order_functions,
                                             add_function, adopt_function};
static const struct record_type branches = {sizeof(struct coverage_branch), order_branches,
                                            add_branch, adopt_branch};
static const struct record_type conditions = {sizeof(struct coverage_condition), order_conditions,
                                              add_condition, adopt_condition};
static const struct record_type ranges = {sizeof(struct coverage_range), order_ranges, add_range,
                                          adopt_range};

// Gives how many records are left.
INLINED size_t sort_records(char *records, size_t count, const struct record_type *type)
{
	size_t width = type->width, kept = 1;
	while (kept < count &&
	       type->order(records + (kept - 1) * width, records + kept * width) < 0)
		kept++;
	if (kept >= count)
		return count;
	stable_sort(records, count, width, type->order);
	kept = 1;
	for (size_t i = 1; i < count; i++) {
		char *last = records + (kept - 1) * width;
		if (type->order(last, records + i * width) == 0)
			type->add(last, records + i * width, 1);
		else
			memmove(records + kept++ * width, records + i * width, width);
	}
	return kept;
}

// Adds the records whose keys sum has, and gives the number of the others. Mostly there are none.
INLINED size_t add_known(char *sum, size_t sum_count, const char *part, size_t part_count,
                         uint64_t weight, const struct record_type *type)
{
	size_t at = 0, unknown = 0;
	for (size_t i = 0; i < part_count; i++, part += type->width) {
		int order = 1;
		while (at < sum_count && (order = type->order(sum + at * type->width, part)) < 0)
			at++;
		if (order == 0)
			type->add(sum + at++ * type->width, part, weight);
		else
			unknown++;
	}
	return unknown;
}

// Merges those others in from the back. sum has room for them.
INLINED void insert_unknown(char *sum, size_t sum_count, const char *part, size_t part_count,
                            size_t unknown, uint64_t weight, struct arena *arena,
                            const struct record_type *type)
{
	size_t width = type->width;
	while (unknown) {
		const char *record = part + (part_count - 1) * width;
		char *to = sum + (sum_count + unknown - 1) * width;
		int order = sum_count ? type->order(sum + (sum_count - 1) * width, record) : -1;
		if (order >= 0) {
			memcpy(to, sum + --sum_count * width, width);
		} else {
			type->adopt(memcpy(to, record, width), weight, arena);
			unknown--;
		}
		part_count -= order <= 0;
	}
}

#define SORT_LIST(list, type) \
	((list)->count = sort_records((char *)(list)->items, (list)->count, type))

#define ADD_LIST(to, from, type)                                                                 \
	do {                                                                                     \
		size_t unknown =                                                                 \
			add_known((char *)(to)->items, (to)->count, (const char *)(from)->items, \
		                  (from)->count, weight, type);                                  \
		vector_reserve(to, (to)->count + unknown);                                       \
		insert_unknown((char *)(to)->items, (to)->count, (const char *)(from)->items,    \
		               (from)->count, unknown, weight, &sum->arena, type);               \
		(to)->count += unknown;                                                          \
	} while (0)

void coverage_source_sort(struct coverage_source *source)
{
	SORT_LIST(&source->lines, &lines);
	SORT_LIST(&source->checksums, &checksums);
	SORT_LIST(&source->functions, &functions);
	SORT_LIST(&source->branches, &branches);
	SORT_LIST(&source->conditions, &conditions);
	SORT_LIST(&source->regions, &ranges);
	SORT_LIST(&source->unrun_stretches, &ranges);
}

void coverage_source_add(struct coverage_source *sum, const struct coverage_source *part,
                         uint64_t weight)
{
	ADD_LIST(&sum->lines, &part->lines, &lines);
	ADD_LIST(&sum->checksums, &part->checksums, &checksums);
	ADD_LIST(&sum->functions, &part->functions, &functions);
	ADD_LIST(&sum->branches, &part->branches, &branches);
	ADD_LIST(&sum->conditions, &part->conditions, &conditions);
	ADD_LIST(&sum->regions, &part->regions, &ranges);
	ADD_LIST(&sum->unrun_stretches, &part->unrun_stretches, &ranges);
	sum->built_ns = lower_known(sum->built_ns, part->built_ns);
}
