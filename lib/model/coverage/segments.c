// segments.c: flattens nested regions into segments, and reads the counts of lines off those.
#include "algo/sort.h"
#include "model/coverage/regions.h"

#define BEYOND_ALL_PLACES UINT64_MAX

struct open_region {
	const struct region *region;
	uint64_t first_end; // Among this region and those that were opened before it.
};

static int compare_regions(const void *left, const void *right)
{
	const struct region *a = left, *b = right;
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	return (int)a->kind - (int)b->kind;
}

static bool add_if_alike(struct region *sums, const struct region *regions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (compare_regions(&sums[i], &regions[i]))
			return false;
	for (size_t i = 0; i < count; i++)
		sums[i].count += regions[i].count;
	return true;
}

// The instances of a template and the uses of a macro have the same ranges. Summing them here
// leaves little to sort.
static void gather_regions(struct segments *segments, const struct part_use *uses, size_t num_uses)
{
	CLEANUP(table_free) struct table by_start = {0};
	for (const struct part_use *use = uses; use < uses + num_uses; use++) {
		prefetch_uses(use, uses + num_uses);
		const struct function_part *part = &use->function->parts[use->part];
		const struct region *regions = use->function->regions + part->first_region;
		size_t count = part[1].first_region - part->first_region;
		size_t end = segments->regions.count;
		if (!count)
			continue;
		size_t twin = num_uses == 1
		                      ? end
		                      : table_intern(&by_start, regions->start + (count << 16),
		                                     (uint32_t)end);
		if (twin + count <= end &&
		    add_if_alike(segments->regions.items + twin, regions, count))
			continue;
		vector_reserve(&segments->regions, end + count);
		memcpy(segments->regions.items + end, regions, count * sizeof *regions);
		segments->regions.count += count;
	}
}

static void sort_regions(struct segments *segments)
{
	struct region *regions = segments->regions.items;
	STABLE_SORT(regions, segments->regions.count, compare_regions);
	size_t kept = 0;
	for (size_t i = 0; i < segments->regions.count; i++) {
		if (kept && !compare_regions(&regions[kept - 1], &regions[i]))
			regions[kept - 1].count += regions[i].count;
		else
			regions[kept++] = regions[i];
	}
	segments->regions.count = kept;
}

static void put_blank(struct segments *segments, uint64_t place, bool is_entry)
{
	*vector_push(&segments->list) = (struct segment){.place = place, .is_entry = is_entry};
}

static inline void put_segment(struct segments *segments, const struct region *region,
                               uint64_t place, bool is_entry)
{
	bool has_count = region->kind != REGION_SKIPPED;
	if (!is_entry && segments->list.count) {
		const struct segment *last = &segments->list.items[segments->list.count - 1];
		if (!last->is_entry && last->has_count == has_count && last->count == region->count)
			return;
	}
	*vector_push(&segments->list) =
		(struct segment){place, has_count ? region->count : 0, has_count, is_entry,
	                         region->kind == REGION_GAP};
}

static const struct region *innermost(const struct segments *segments)
{
	return segments->open.count ? segments->open.items[segments->open.count - 1].region : NULL;
}

static inline void open_region(struct segments *segments, const struct region *region)
{
	uint64_t first_end = region->end;
	if (segments->open.count)
		first_end =
			MIN(first_end, segments->open.items[segments->open.count - 1].first_end);
	*vector_push(&segments->open) = (struct open_region){region, first_end};
}

static int compare_ends(const void *left, const void *right)
{
	const struct open_region *a = left, *b = right;
	return compare_u64(a->region->end, b->region->end);
}

static inline void resume_outer(struct segments *segments, uint64_t end, uint64_t place)
{
	if (end == place)
		return;
	if (segments->open.count)
		put_segment(segments, innermost(segments), end, false);
	else
		put_blank(segments, end, false);
}

// Regions may overlap without nesting, so any open one may be the next to end. Those from first on
// hold all that end by place.
static void close_several(struct segments *segments, size_t first, uint64_t place)
{
	size_t num_open = segments->open.count;
	segments->open.count = first;
	segments->closed.count = 0;
	for (size_t i = first; i < num_open; i++) {
		struct open_region open = segments->open.items[i];
		if (open.region->end <= place)
			*vector_push(&segments->closed) = open;
		else
			open_region(segments, open.region);
	}
	struct open_region *closed = segments->closed.items;
	size_t count = segments->closed.count;
	STABLE_SORT(closed, count, compare_ends);
	uint64_t end = closed[0].region->end;
	for (size_t i = 1; i < count; i++) {
		const struct region *region = closed[i].region;
		if (region->end == end ||
		    (i + 1 < count && closed[i + 1].region->end == region->end))
			continue;
		put_segment(segments, region, end, false);
		end = region->end;
	}
	resume_outer(segments, end, place);
}

static inline void close_regions(struct segments *segments, uint64_t place)
{
	const struct open_region *open = segments->open.items;
	size_t first = segments->open.count;
	while (first && open[first - 1].first_end <= place)
		first--;
	if (first + 1 == segments->open.count)
		resume_outer(segments, open[--segments->open.count].region->end, place);
	else if (first < segments->open.count)
		close_several(segments, first, place);
}

static void put_empty_region(struct segments *segments, const struct region *region, bool is_last)
{
	const struct region *outer = innermost(segments);
	bool is_entry = region->kind != REGION_GAP;
	if (!is_last && region->kind != REGION_SKIPPED) {
		put_segment(segments, outer ? outer : region, region->start, is_entry);
		return;
	}
	put_blank(segments, region->start, is_entry);
	if (outer)
		put_segment(segments, outer, region->start, false);
}

void segments_build(struct segments *segments, const struct part_use *uses, size_t count)
{
	segments->list.count = segments->regions.count = 0;
	gather_regions(segments, uses, count);
	sort_regions(segments);
	const struct region *regions = segments->regions.items;
	size_t num_regions = segments->regions.count;
	for (size_t i = 0, next; i < num_regions; i = next) {
		const struct region *region = &regions[i];
		next = i + 1;
		while (next < num_regions && regions[next].start == region->start &&
		       regions[next].end == region->end)
			next++;
		close_regions(segments, region->start);
		if (region->start == region->end) {
			put_empty_region(segments, region, next == num_regions);
			continue;
		}
		if (next == num_regions || regions[next].start != region->start)
			put_segment(segments, region, region->start, region->kind != REGION_GAP);
		open_region(segments, region);
	}
	close_regions(segments, BEYOND_ALL_PLACES);
}

void segments_free(struct segments *segments)
{
	vector_free(&segments->list);
	vector_free(&segments->regions);
	vector_free(&segments->open);
	vector_free(&segments->closed);
}
