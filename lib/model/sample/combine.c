#include "model/sample/sample.h"

#include "algo/sort.h"

static void add_to(struct sample_adder *adder, uint64_t *sum, uint64_t amount)
{
	*sum = saturating_add(*sum, amount, 1, UINT64_MAX, &adder->overflowed);
}

static bool accept(struct sample_adder *adder, struct sample_function *sum,
                   const struct sample_function *part)
{
	if (adder->rule == SAMPLE_SAME_RUN) {
		sum->checksum = part->checksum ? part->checksum : sum->checksum;
		sum->attributes = part->attributes ? part->attributes : sum->attributes;
	} else if (!sample_accept_checksum(sum, part)) {
		adder->mismatched = true;
		return false;
	}
	return true;
}

static struct sample_function combine(struct sample_adder *adder,
                                      const struct sample_function *parts, size_t count)
{
	size_t num_counts = 0, num_callees = 0;
	for (size_t i = 0; i < count; i++) {
		num_counts += parts[i].num_counts;
		num_callees += parts[i].num_callees;
	}
	struct sample_function sum = {
		.name = parts->name,
		.location = parts->location,
		.attributes = parts->attributes,
		.counts = ARENA_ARRAY(adder->arena, struct sample_count, sample_room(num_counts)),
		.callees =
			ARENA_ARRAY(adder->arena, struct sample_function, sample_room(num_callees)),
	};
	for (const struct sample_function *part = parts; part < parts + count; part++) {
		if (!accept(adder, &sum, part))
			continue;
		add_to(adder, &sum.total, part->total);
		add_to(adder, &sum.head, part->head);
		for (size_t i = 0; i < part->num_counts; i++)
			sum.counts[sum.num_counts++] = part->counts[i];
		for (size_t i = 0; i < part->num_callees; i++)
			sum.callees[sum.num_callees++] = part->callees[i];
	}
	sample_normalize(adder, &sum);
	return sum;
}

void sample_sort_counts(struct sample_count *counts, size_t count)
{
	STABLE_SORT(counts, count, sample_count_order);
}

static void combine_counts(struct sample_adder *adder, struct sample_function *function)
{
	struct sample_count *counts = function->counts;
	sample_sort_counts(counts, function->num_counts);
	uint32_t kept = 0;
	for (size_t i = 0; i < function->num_counts; i++) {
		if (kept && counts[kept - 1].place == counts[i].place &&
		    counts[kept - 1].name == counts[i].name)
			add_to(adder, &counts[kept - 1].value, counts[i].value);
		else
			counts[kept++] = counts[i];
	}
	function->num_counts = kept;
}

static void combine_callees(struct sample_adder *adder, struct sample_function *function)
{
	struct sample_function *callees = function->callees;
	STABLE_SORT(callees, function->num_callees, sample_callee_order);
	uint32_t kept = 0;
	for (size_t i = 0, end = 0; i < function->num_callees; i = end) {
		while (end < function->num_callees &&
		       !sample_callee_order(&callees[i], &callees[end]))
			end++;
		callees[kept++] = end - i > 1 ? combine(adder, &callees[i], end - i) : callees[i];
	}
	function->num_callees = kept;
}

void sample_normalize(struct sample_adder *adder, struct sample_function *function)
{
	combine_counts(adder, function);
	combine_callees(adder, function);
}

void sample_combine_roots(struct sample_adder *adder, sample_root_list *list)
{
	struct sample_root *roots = list->items;
	CLEANUP(table_free) struct table index = {0};
	CLEANUP(memory_release)
	struct sort_item *by_first = memory_alloc(list->count, sizeof *by_first);
	table_reserve(&index, list->count);
	for (size_t i = 0; i < list->count; i++)
		by_first[i] = (struct sort_item){sample_index_intern(&index, roots, &roots[i], i),
		                                 (uint32_t)i};
	if (index.count == list->count)
		return;
	sort_by_key(by_first, list->count);
	CLEANUP(vector_free) VECTOR(struct sample_function) parts = {0};
	size_t kept = 0;
	for (size_t i = 0; i < list->count; kept++) {
		size_t first = by_first[i].index;
		for (parts.count = 0; i < list->count && by_first[i].key == first; i++) {
			const struct sample_root *part = &roots[by_first[i].index];
			*vector_push(&parts) = part->function;
			sample_join_roots(&roots[first], part);
		}
		uint64_t last_line = roots[by_first[i - 1].index].source_line;
		roots[kept] = roots[first];
		if (parts.count > 1)
			roots[kept].function = combine(adder, parts.items, parts.count);
		if (adder->overflowed && !adder->overflow_line)
			adder->overflow_line = last_line;
	}
	list->count = kept;
}

void sample_drop_contexts(struct sample_adder *adder, sample_root_list *roots)
{
	for (size_t i = 0; i < roots->count; i++) {
		roots->items[i].num_callers = 0;
		roots->items[i].function.attributes = 0;
	}
	sample_combine_roots(adder, roots);
}
