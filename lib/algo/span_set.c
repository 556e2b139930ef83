#include "algo/span_set.h"

#include "algo/sort.h"

uint32_t span_set_intern(struct span_set *set, struct span text, struct arena *arena)
{
	struct table_probe probe = table_probe(&set->index, table_key_of_bytes(text));
	for (uint32_t number; (number = table_next(&probe)) != TABLE_ABSENT;)
		if (span_equal(set->list.items[number], text))
			return number;
	uint32_t number = (uint32_t)set->list.count;
	table_add(&set->index, probe.key, number);
	*vector_push(&set->list) = arena ? arena_copy_span(arena, text) : text;
	return number;
}

void span_set_free(struct span_set *set)
{
	vector_free(&set->list);
	table_free(&set->index);
}

static int span_order(const void *a, const void *b)
{
	return span_compare(*(const struct span *)a, *(const struct span *)b);
}

size_t spans_sort_distinct(struct span *spans, size_t count)
{
	STABLE_SORT(spans, count, span_order);
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (!kept || !span_equal(spans[kept - 1], spans[i]))
			spans[kept++] = spans[i];
	return kept;
}
