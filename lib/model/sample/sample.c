#include "model/sample/sample.h"

#include "algo/sort.h"
#include <stdlib.h>

#define PREFETCH_FUNCTIONS 2048

void sample_profile_free(struct sample_profile *profile)
{
	vector_free(&profile->roots);
	vector_free(&profile->symbols);
	arena_free(&profile->arena);
}

static int root_order(const void *first, const void *second)
{
	const struct sample_root *a = first, *b = second;
	int order = compare_u64(b->function.total, a->function.total);
	return order ? order : sample_key_order(a, b);
}

static int name_order(const void *a, const void *b)
{
	return sample_name_compare(*(const struct sample_name *const *)a,
	                           *(const struct sample_name *const *)b);
}

void sample_sort_names(sample_name_list *list)
{
	const struct sample_name **names = list->items;
	stable_sort((char *)names, list->count, sizeof(void *), name_order);
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++)
		if (!kept || names[kept - 1] != names[i])
			names[kept++] = names[i];
	list->count = kept;
}

void sample_profile_sort(struct sample_profile *profile)
{
	STABLE_SORT(profile->roots.items, profile->roots.count, root_order);
	sample_sort_names(&profile->symbols);
}

static inline void prefetch_bytes(const void *start, size_t size)
{
	for (size_t at = 0; at < MIN(size, 16 * CACHE_LINE); at += CACHE_LINE)
		prefetch((const char *)start + at);
	if (size)
		prefetch((const char *)start + size - 1);
}

// Breadth first, so that each list has time to arrive before it is read.
void sample_prefetch_trees(const struct sample_function *const *trees, size_t count)
{
	const struct sample_function *queue[PREFETCH_FUNCTIONS];
	memcpy((void *)queue, (const void *)trees, count * sizeof(void *));
	for (size_t next = 0; next < count; next++) {
		const struct sample_function *function = queue[next];
		prefetch_bytes(function->callees,
		               function->num_callees * sizeof *function->callees);
		prefetch_bytes(function->counts, function->num_counts * sizeof *function->counts);
		for (size_t i = 0; i < function->num_callees && count < COUNT_OF(queue); i++)
			queue[count++] = &function->callees[i];
	}
}

void sample_prefetch_roots(const sample_root_list *roots, size_t at)
{
	if (at % SAMPLE_PREFETCH_TREES)
		return;
	const struct sample_function *trees[SAMPLE_PREFETCH_TREES];
	size_t count = MIN(roots->count - at, COUNT_OF(trees));
	for (size_t i = 0; i < count; i++)
		trees[i] = &roots->items[at + i].function;
	sample_prefetch_trees(trees, count);
}

bool sample_find_site(const struct sample_function *function, uint64_t location,
                      struct sample_site *site)
{
	size_t low = 0;
	for (size_t high = function->num_counts; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (sample_location_of(&function->counts[middle]) < location)
			low = middle + 1;
		else
			high = middle;
	}
	return low < function->num_counts &&
	       sample_location_of(&function->counts[low]) == location &&
	       sample_next_site(function, &low, site);
}

struct sample_function *sample_find_callee(const struct sample_function *function,
                                           uint64_t location, const struct sample_name *name)
{
	struct sample_function key = {.name = name, .location = location};
	if (!function->num_callees)
		return NULL;
	return bsearch(&key, function->callees, function->num_callees, sizeof key,
	               sample_callee_order);
}

static int rank_order(const void *first, const void *second)
{
	const struct sample_count *a = first, *b = second;
	int order = compare_u64(b->value, a->value);
	return order ? order : sample_name_compare(a->name, b->name);
}

const struct sample_count *sample_rank_targets(const struct sample_site *site,
                                               sample_count_list *scratch)
{
	if (site->num_targets < 2)
		return site->targets;
	vector_reserve(scratch, site->num_targets);
	memcpy(scratch->items, site->targets, site->num_targets * sizeof *site->targets);
	STABLE_SORT(scratch->items, site->num_targets, rank_order);
	return scratch->items;
}

uint64_t sample_entries(const struct sample_function *function, bool has_contexts)
{
	if (has_contexts && function->head)
		return function->head;
	const struct sample_count *line = NULL;
	for (size_t i = 0; !line && i < function->num_counts; i++)
		if (sample_role_of(&function->counts[i]) == SAMPLE_LINE)
			line = &function->counts[i];
	const struct sample_function *callees = function->callees;
	uint64_t entries = 0;
	if (line && (!function->num_callees || sample_location_of(line) < callees->location))
		entries = line->value;
	else
		for (size_t i = 0;
		     i < function->num_callees && callees[i].location == callees->location; i++)
			entries += sample_entries(&callees[i], has_contexts);
	return entries ? entries : function->total > 0;
}

struct sample_tally sample_tally_lines(const struct sample_function *function, uint64_t hot)
{
	struct sample_tally tally = {0};
	for (size_t i = 0; i < function->num_counts; i++) {
		const struct sample_count *count = &function->counts[i];
		if (sample_role_of(count) != SAMPLE_LINE)
			continue;
		tally.sum += count->value;
		tally.max = MAX(tally.max, count->value);
		tally.num_hot += count->value >= hot;
	}
	return tally;
}

struct sample_tally sample_tally_tree(const struct sample_function *function, uint64_t hot)
{
	struct sample_tally tally = sample_tally_lines(function, hot);
	for (size_t i = 0; i < function->num_callees; i++) {
		struct sample_tally below = sample_tally_tree(&function->callees[i], hot);
		tally.sum += below.sum;
		tally.max = MAX(tally.max, below.max);
		tally.num_hot += below.num_hot;
	}
	return tally;
}

static struct sample_frame frame_at(const struct sample_root *root, size_t index)
{
	return index < root->num_callers ? root->callers[index]
	                                 : (struct sample_frame){root->function.name, 0};
}

int sample_key_order(const void *first, const void *second)
{
	const struct sample_root *a = first, *b = second;
	for (size_t i = 0; i <= MIN(a->num_callers, b->num_callers); i++) {
		struct sample_frame x = frame_at(a, i), y = frame_at(b, i);
		int order = sample_name_compare(x.name, y.name);
		if (order || x.location != y.location)
			return order ? order : compare_u64(x.location, y.location);
	}
	return compare_u64(a->num_callers, b->num_callers);
}

static uint64_t table_key_of(const struct sample_root *root)
{
	uint64_t key = (uintptr_t)root->function.name;
	for (size_t i = 0; i < root->num_callers; i++)
		key = table_key_of_pair(key + root->callers[i].location,
		                        (uintptr_t)root->callers[i].name);
	return key;
}

static uint32_t find(struct table_probe probe, const struct sample_root *roots,
                     const struct sample_root *key)
{
	uint32_t position;
	do
		position = table_next(&probe);
	while (position != TABLE_ABSENT && sample_key_order(&roots[position], key));
	return position;
}

uint32_t sample_index_find(const struct table *index, const struct sample_root *roots,
                           const struct sample_root *key)
{
	return find(table_probe(index, table_key_of(key)), roots, key);
}

uint32_t sample_index_intern(struct table *index, const struct sample_root *roots,
                             const struct sample_root *key, size_t position)
{
	uint64_t table_key = table_key_of(key);
	uint32_t found = find(table_probe(index, table_key), roots, key);
	if (found != TABLE_ABSENT)
		return found;
	table_add(index, table_key, (uint32_t)position);
	return (uint32_t)position;
}

void sample_index_build(struct table *index, const sample_root_list *roots)
{
	table_free(index);
	table_reserve(index, roots->count);
	for (size_t i = 0; i < roots->count; i++)
		table_add(index, table_key_of(&roots->items[i]), (uint32_t)i);
}

void sample_put_location(struct buffer *out, uint64_t location)
{
	buffer_put_decimal(out, sample_line_of(location));
	if (sample_discriminator_of(location)) {
		buffer_put_char(out, '.');
		buffer_put_decimal(out, sample_discriminator_of(location));
	}
}

void sample_put_key(struct buffer *out, const struct sample_root *root)
{
	for (size_t i = 0; i < root->num_callers; i++) {
		buffer_put_span(out, root->callers[i].name->text);
		buffer_put_char(out, ':');
		sample_put_location(out, root->callers[i].location);
		buffer_put_string(out, " @ ");
	}
	buffer_put_span(out, root->function.name->text);
}

void sample_put_named_counts(struct buffer *out, const struct sample_count *counts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		buffer_put_char(out, ' ');
		buffer_put_span(out, counts[i].name->text);
		buffer_put_char(out, ':');
		buffer_put_decimal(out, counts[i].value);
	}
}
