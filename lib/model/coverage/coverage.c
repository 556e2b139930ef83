#include "model/coverage/coverage.h"

#include "algo/sort.h"

static uint64_t key_of(struct span test, struct span path)
{
	return table_key_of_pair(table_key_of_bytes(test), table_key_of_bytes(path));
}

static struct coverage_source *find(const struct coverage *coverage, uint64_t key, struct span test,
                                    struct span path)
{
	struct table_probe probe = table_probe(&coverage->index, key);
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;) {
		struct coverage_source *source = &coverage->sources.items[at];
		if (span_equal(source->path, path) && span_equal(source->test, test))
			return source;
	}
	return NULL;
}

struct coverage_source *coverage_find(const struct coverage *coverage, struct span path)
{
	struct span no_test = span_of("");
	return find(coverage, key_of(no_test, path), no_test, path);
}

struct coverage_source *coverage_source_for(struct coverage *coverage, struct span test,
                                            struct span path)
{
	uint64_t key = key_of(test, path);
	struct coverage_source *source = find(coverage, key, test, path);
	if (source)
		return source;
	table_add(&coverage->index, key, (uint32_t)coverage->sources.count);
	source = vector_push(&coverage->sources);
	*source = (struct coverage_source){.path = arena_copy_span(&coverage->arena, path),
	                                   .test = arena_copy_span(&coverage->arena, test)};
	return source;
}

static int order_sources(const void *first, const void *second)
{
	const struct coverage_source *a = first, *b = second;
	int order = span_compare(a->path, b->path);
	return order ? order : span_compare(a->test, b->test);
}

bool coverage_source_has_records(const struct coverage_source *source)
{
	return source->lines.count || source->functions.count || source->branches.count ||
	       source->conditions.count || source->regions.count;
}

void coverage_sort(struct coverage *coverage)
{
	struct coverage_source *sources = coverage->sources.items;
	size_t kept = 0;
	for (size_t i = 0; i < coverage->sources.count; i++) {
		if (!coverage_source_has_records(&sources[i]) && !sources[i].excluded.count)
			coverage_source_free(&sources[i]);
		else
			sources[kept++] = sources[i];
	}
	coverage->sources.count = kept;
	STABLE_SORT(sources, kept, order_sources);
	table_free(&coverage->index);
	for (size_t i = 0; i < kept; i++)
		table_add(&coverage->index, key_of(sources[i].test, sources[i].path), (uint32_t)i);
}

void coverage_source_free(struct coverage_source *source)
{
	vector_free(&source->lines);
	vector_free(&source->checksums);
	vector_free(&source->functions);
	vector_free(&source->branches);
	vector_free(&source->conditions);
	vector_free(&source->regions);
	vector_free(&source->unrun_stretches);
	vector_free(&source->excluded);
	vector_free(&source->changed);
	vector_free(&source->lost);
	arena_free(&source->arena);
}

void coverage_free(struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->sources.count; i++)
		coverage_source_free(&coverage->sources.items[i]);
	vector_free(&coverage->sources);
	vector_free(&coverage->gone);
	vector_free(&coverage->unmeasured);
	table_free(&coverage->index);
	arena_free(&coverage->arena);
	*coverage = (struct coverage){0};
}

void line_ranges_add(line_ranges *ranges, uint32_t first, uint32_t last)
{
	struct line_range *previous = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
	if (previous && first <= (uint64_t)previous->last + 1)
		previous->last = MAX(previous->last, last);
	else
		*vector_push(ranges) = (struct line_range){first, last};
}

void line_ranges_join(line_ranges *ranges, const line_ranges *more)
{
	CLEANUP(vector_free) line_ranges old = *ranges;
	*ranges = (line_ranges){0};
	for (size_t i = 0, k = 0; i < old.count || k < more->count;) {
		bool takes_old = k == more->count ||
		                 (i < old.count && old.items[i].first < more->items[k].first);
		struct line_range next = takes_old ? old.items[i++] : more->items[k++];
		line_ranges_add(ranges, next.first, next.last);
	}
}

bool line_ranges_hold(const line_ranges *ranges, uint32_t line)
{
	size_t low = 0, high = ranges->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (ranges->items[middle].last < line)
			low = middle + 1;
		else
			high = middle;
	}
	return low < ranges->count && ranges->items[low].first <= line;
}
