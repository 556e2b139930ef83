#include "model/notes/lines.h"

#include "algo/sort.h"

#define LONGEST_UNPARTITIONED 16

// A function with its object, in the order of the objects and their notes.
struct member {
	const struct notes_function *function;
	const struct counted_object *object;
	struct source_function *listed;
};

typedef VECTOR(struct member) member_list;

static uint32_t source_of(const struct member *member)
{
	return member->object->sources[member->function->source];
}

static void list_members(const struct counted_object *objects, size_t count, member_list *members)
{
	for (const struct counted_object *object = objects; object < objects + count; object++)
		for (size_t i = 0; i < object->notes->num_functions; i++)
			if (!object->notes->functions[i].is_artificial)
				*vector_push(members) =
					(struct member){&object->notes->functions[i], object};
}

struct start {
	uint64_t line; // With the source before it.
	uint32_t column, member;
};

static int order_by_line(const void *a, const void *b)
{
	return compare_u64(((const struct start *)a)->line, ((const struct start *)b)->line);
}

static int order_by_column(const void *a, const void *b)
{
	return compare_u64(((const struct start *)a)->column, ((const struct start *)b)->column);
}

static void swap_starts(struct start *a, struct start *b)
{
	struct start held = *a;
	*a = *b;
	*b = held;
}

static struct start *median_of(struct start *a, struct start *b, struct start *c)
{
	if (a->column < b->column)
		return b->column < c->column ? b : a->column < c->column ? c : a;
	return a->column < c->column ? a : b->column < c->column ? c : b;
}

// gcov sorts a line's functions with a quicksort, whose partitions mix up those that share a
// column. The same partitions, and then any stable sort, give the same order.
static void partition_as_gcov(struct start *begin, struct start *end, int levels)
{
	while (end - begin > LONGEST_UNPARTITIONED && levels-- > 0) {
		swap_starts(begin, median_of(begin + 1, begin + (end - begin) / 2, end - 1));
		struct start *low = begin + 1;
		for (struct start *high = end - 1;; swap_starts(low++, high--)) {
			while (low->column < begin->column)
				low++;
			while (high->column > begin->column)
				high--;
			if (low >= high)
				break;
		}
		partition_as_gcov(low, end, levels);
		end = low;
	}
}

static void sort_starts(struct start *starts, size_t count, const member_list *members)
{
	STABLE_SORT(starts, count, order_by_line);
	for (size_t begin = 0, end = 0; begin < count; begin = end) {
		while (end < count && starts[end].line == starts[begin].line)
			end++;
		if (members->items[starts[begin].member].object->notes->writer != BY_GCC)
			continue;
		partition_as_gcov(starts + begin, starts + end,
		                  2 * (63 - __builtin_clzll(end - begin)));
		STABLE_SORT(starts + begin, end - begin, order_by_column);
	}
}

static void place_functions(member_list *members, struct source_lines *sources, struct arena *arena)
{
	size_t count = members->count;
	CLEANUP(memory_release) struct start *starts = memory_alloc(count, sizeof *starts);
	for (size_t i = 0; i < count; i++) {
		const struct member *member = &members->items[i];
		starts[i] =
			(struct start){(uint64_t)source_of(member) << 32 | member->function->line,
		                       member->function->column, (uint32_t)i};
	}
	sort_starts(starts, count, members);
	struct source_function *functions = ARENA_ARRAY(arena, struct source_function, count);
	for (size_t i = 0; i < count; i++) {
		struct member *member = &members->items[starts[i].member];
		bool shares_line = (i && starts[i - 1].line == starts[i].line) ||
		                   (i + 1 < count && starts[i + 1].line == starts[i].line);
		functions[i] = (struct source_function){
			member->function, shares_line && member->object->notes->writer == BY_GCC};
		member->listed = &functions[i];
		struct source_lines *source = &sources[source_of(member)];
		if (!source->num_functions++)
			source->functions = &functions[i];
	}
}

static struct line_entries *owner_of(const struct member *member, const struct line_entry *line,
                                     struct source_lines *sources)
{
	if (member->listed->is_instance &&
	    function_spans_line(member->object, member->function, line))
		return &member->listed->own;
	return &sources[member->object->sources[line->source]].shared;
}

static int order_lines(const void *a, const void *b)
{
	return compare_u64(((const struct line_entry *)a)->line,
	                   ((const struct line_entry *)b)->line);
}

static struct line_entry join(const struct line_entry *parts, size_t count, struct arena *arena)
{
	struct line_entry sum = {parts->source, parts->line};
	size_t num_blocks = 0;
	for (size_t i = 0; i < count; i++) {
		num_blocks += parts[i].num_blocks;
		sum.has_flow |= parts[i].has_flow;
	}
	sum.blocks = ARENA_ARRAY(arena, const struct notes_block *, num_blocks);
	for (const struct line_entry *part = parts; part < parts + count; part++) {
		sum.count =
			saturating_sum(sum.count, part->has_flow == sum.has_flow ? part->count : 0);
		sum.block_sum = saturating_sum(sum.block_sum, part->block_sum);
		sum.is_unexceptional |= part->is_unexceptional;
		sum.has_unrun_block |= part->has_unrun_block;
		for (uint32_t i = 0; i < part->num_blocks; i++)
			sum.blocks[sum.num_blocks++] = part->blocks[i];
	}
	return sum;
}

// Leaves one entry for each line.
static void join_equal_lines(struct line_entries *lines, struct arena *arena)
{
	struct line_entry *items = lines->items;
	STABLE_SORT(items, lines->count, order_lines);
	size_t kept = 0;
	for (size_t begin = 0, end = 0; begin < lines->count; begin = end) {
		while (end < lines->count && items[end].line == items[begin].line)
			end++;
		items[kept++] =
			end - begin > 1 ? join(items + begin, end - begin, arena) : items[begin];
	}
	lines->count = kept;
}

static void make_room(struct line_entries *lines, struct arena *arena)
{
	*lines = (struct line_entries){ARENA_ARRAY(arena, struct line_entry, lines->count)};
}

struct source_lines *source_lines_gather(const struct counted_object *objects, size_t num_objects,
                                         size_t num_sources, struct arena *arena)
{
	struct source_lines *sources = ARENA_ZEROED(arena, struct source_lines, num_sources);
	CLEANUP(vector_free) member_list members = {0};
	list_members(objects, num_objects, &members);
	place_functions(&members, sources, arena);
	for (size_t m = 0; m < members.count; m++) {
		const struct member *member = &members.items[m];
		for (uint32_t i = 0; i < member->function->num_lines; i++)
			owner_of(member, &member->function->lines[i], sources)->count++;
		make_room(&member->listed->own, arena);
	}
	for (size_t i = 0; i < num_sources; i++)
		make_room(&sources[i].shared, arena);
	for (size_t m = 0; m < members.count; m++) {
		const struct member *member = &members.items[m];
		for (uint32_t i = 0; i < member->function->num_lines; i++) {
			const struct line_entry *line = &member->function->lines[i];
			struct line_entries *owner = owner_of(member, line, sources);
			owner->items[owner->count++] = *line;
		}
		join_equal_lines(&member->listed->own, arena);
	}
	for (size_t i = 0; i < num_sources; i++)
		join_equal_lines(&sources[i].shared, arena);
	return sources;
}

struct line_entries source_lines_sum(const struct source_lines *source, struct arena *arena)
{
	struct line_entries sum = source->shared;
	for (size_t i = 0; i < source->num_functions; i++)
		sum.count += source->functions[i].own.count;
	if (sum.count == source->shared.count)
		return sum;
	make_room(&sum, arena);
	for (size_t i = 0; i <= source->num_functions; i++) {
		struct line_entries part = i ? source->functions[i - 1].own : source->shared;
		for (size_t k = 0; k < part.count; k++) {
			struct line_entry *line = &sum.items[sum.count++];
			*line = part.items[k];
			line->has_flow = true; // So that each part counts.
			line->num_blocks = i ? 0 : line->num_blocks;
		}
	}
	join_equal_lines(&sum, arena);
	return sum;
}
