#include "merge/coverage/coverage.h"

#include "algo/sort.h"

struct queued_source {
	const struct coverage_source *part;
	uint64_t weight;
	uint32_t to; // The index of its sum.
};

static bool check_checksums(const struct coverage_source *known, const struct coverage_source *part,
                            struct error *err)
{
	const struct coverage_checksum *old = known->checksums.items;
	for (size_t i = 0, at = 0; i < part->checksums.count; i++) {
		const struct coverage_checksum *checksum = &part->checksums.items[i];
		while (at < known->checksums.count && old[at].line < checksum->line)
			at++;
		if (at < known->checksums.count && old[at].line == checksum->line &&
		    !span_equal(old[at].digest, checksum->digest))
			return error_set(
				err, ERROR_INCOMPATIBLE,
				"its checksum of %.*s:%u differs from an earlier one, so the "
				"two measured different versions of that source",
				SPAN_ARG(known->path), checksum->line);
	}
	return true;
}

static void add_checksums(struct coverage *to, struct span path, const struct coverage_source *part)
{
	struct coverage_source checksums = {0};
	checksums.checksums = part->checksums;
	coverage_source_add(coverage_source_for(to, span_of(""), path), &checksums, 1);
}

static bool admit_checksums(struct coverage_sum *sum, const struct coverage *part,
                            struct error *err)
{
	CLEANUP(coverage_free) struct coverage own = {0};
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = 0; i < part->sources.count; i++) {
		const struct coverage_source *source = &part->sources.items[i];
		if (!source->checksums.count)
			continue;
		struct span path = source_rules_map(sum->rules, source->path, &scratch);
		if (!source_rules_keep(sum->rules, path))
			continue;
		const struct coverage_source *known[] = {coverage_find(&sum->checksums, path),
		                                         coverage_find(&own, path)};
		for (size_t k = 0; k < COUNT_OF(known); k++)
			if (known[k] && !check_checksums(known[k], source, err))
				return false;
		add_checksums(&own, path, source);
	}
	for (size_t i = 0; i < own.sources.count; i++)
		add_checksums(&sum->checksums, own.sources.items[i].path, &own.sources.items[i]);
	return true;
}

bool coverage_sum_queue(struct coverage_sum *sum, const struct coverage *part, uint64_t weight,
                        struct error *err)
{
	if (!admit_checksums(sum, part, err))
		return false;
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = 0; i < part->sources.count; i++) {
		const struct coverage_source *source = &part->sources.items[i];
		struct span path = source_rules_map(sum->rules, source->path, &scratch);
		if (!source_rules_keep(sum->rules, path)) {
			sum->left_out_sources = true;
			continue;
		}
		struct span test = sum->keeps_test_names ? source->test : span_of("");
		struct coverage_source *to = coverage_source_for(&sum->coverage, test, path);
		*vector_push(&sum->queue) = (struct queued_source){
			source, weight, (uint32_t)(to - sum->coverage.sources.items)};
	}
	sum->coverage.is_lcov2 |= part->is_lcov2;
	return true;
}

struct flush {
	struct coverage_sum *sum;
	const struct sort_item *order; // Of the queue, by the index of the sum.
};

// The first of the entries for one source adds them all.
static void add_queued(void *shared, size_t index)
{
	const struct flush *flush = shared;
	uint64_t to = flush->order[index].key;
	if (index && flush->order[index - 1].key == to)
		return;
	for (; index < flush->sum->queue.count && flush->order[index].key == to; index++) {
		const struct queued_source *queued =
			&flush->sum->queue.items[flush->order[index].index];
		coverage_source_add(&flush->sum->coverage.sources.items[to], queued->part,
		                    queued->weight);
	}
}

void coverage_sum_flush(struct coverage_sum *sum, struct pool *pool)
{
	size_t count = sum->queue.count;
	CLEANUP(memory_release) struct sort_item *order = memory_alloc(count, sizeof *order);
	for (size_t i = 0; i < count; i++)
		order[i] = (struct sort_item){sum->queue.items[i].to, (uint32_t)i};
	sort_by_key(order, count);
	pool_for(pool, count, add_queued, &(struct flush){sum, order});
	sum->queue.count = 0;
}

void coverage_sum_finish(struct coverage_sum *sum)
{
	struct line_range all = {0, UINT32_MAX};
	const struct coverage_exclusions exceptions = {.exception_branches = {&all, 1}};
	for (size_t i = 0; sum->rules->drops_exception_branches && i < sum->coverage.sources.count;
	     i++)
		sum->left_out_branches |=
			coverage_source_exclude(&sum->coverage.sources.items[i], &exceptions);
	coverage_sort(&sum->coverage);
}

void coverage_sum_free(struct coverage_sum *sum)
{
	coverage_free(&sum->coverage);
	coverage_free(&sum->checksums);
	vector_free(&sum->queue);
}

// Gives part's branches blocks, and its conditions indexes, that sum does not use.
static void move_apart(const struct coverage_source *sum, struct coverage_source *part)
{
	uint32_t blocks = 0, indexes = 0;
	for (size_t i = 0; i < sum->branches.count; i++)
		if (sum->branches.items[i].block < INT32_MAX) // lcov 1 writes 2^32-1 for no block.
			blocks = MAX(blocks, sum->branches.items[i].block + 1);
	for (size_t i = 0; i < sum->conditions.count; i++)
		indexes = MAX(indexes, sum->conditions.items[i].index + 1);
	for (size_t i = 0; i < part->branches.count; i++)
		part->branches.items[i].block += blocks;
	for (size_t i = 0; i < part->conditions.count; i++)
		part->conditions.items[i].index += indexes;
	coverage_source_sort(part);
}

static bool have_same_branches(const struct coverage_source *a, const struct coverage_source *b)
{
	for (size_t i = 0; i < MIN(a->branches.count, b->branches.count); i++) {
		const struct coverage_branch *x = &a->branches.items[i], *y = &b->branches.items[i];
		if (x->line != y->line || x->block != y->block || x->id != y->id || x->label ||
		    y->label)
			return false;
	}
	return a->branches.count == b->branches.count;
}

void coverage_join(struct coverage *sum, struct coverage *part, enum compiler_relation relation,
                   span_list *unmatched)
{
	if (!sum->sources.count) {
		struct coverage empty = *sum;
		*sum = *part;
		*part = empty;
	}
	for (size_t i = 0; i < part->sources.count; i++) {
		struct coverage_source *from = &part->sources.items[i];
		struct coverage_source *to = coverage_source_for(sum, from->test, from->path);
		bool meet = (to->branches.count && from->branches.count) ||
		            (to->conditions.count && from->conditions.count);
		if (meet && (relation == OTHER_COMPILER ||
		             (relation == UNKNOWN_COMPILER && !have_same_branches(to, from)))) {
			move_apart(to, from);
			*vector_push(unmatched) = to->path;
		}
		coverage_source_add(to, from, 1);
		line_ranges_join(&to->excluded, &from->excluded);
		if (from->disk_path && !to->disk_path)
			to->disk_path = arena_copy_string(&to->arena, from->disk_path);
	}
	sum->is_lcov2 |= part->is_lcov2;
	coverage_free(part);
}
