#include "merge/gcda/internal.h"

#include "algo/table.h"

struct histogram {
	struct gcda_bucket buckets[GCDA_BUCKETS];
};

// Hands out a histogram's counters from the largest down.
struct ranking {
	const struct gcda_program *program;
	size_t buckets_left;
	struct gcda_bucket rest; // Of the current bucket.
};

// There are four buckets for each power of two.
static uint32_t bucket_of(uint64_t value)
{
	if (value < 4)
		return (uint32_t)value;
	uint32_t top_bit = 63 - (uint32_t)__builtin_clzll(value);
	return 4 * (top_bit - 1) + (uint32_t)(value >> (top_bit - 2) & 3);
}

static void histogram_add(struct histogram *histogram, uint32_t counters, int64_t min, int64_t sum)
{
	uint32_t index = bucket_of((uint64_t)min);
	struct gcda_bucket *bucket = &histogram->buckets[index];
	bucket->index = index;
	bucket->min = bucket->counters ? MIN(bucket->min, min) : min;
	bucket->counters += counters;
	bucket->sum = gcda_add(bucket->sum, sum);
}

static void keep_histogram(struct gcda_program *program, struct histogram *histogram,
                           struct arena *arena)
{
	struct gcda_bucket *buckets = histogram->buckets;
	program->num_buckets = 0;
	for (size_t i = 0; i < GCDA_BUCKETS; i++)
		if (buckets[i].counters)
			buckets[program->num_buckets++] = buckets[i];
	program->buckets = arena_copy(arena, buckets, program->num_buckets, sizeof *buckets);
}

// How many counters the current bucket has left; 0 at the end.
static uint32_t ranking_peek(struct ranking *ranking)
{
	while (!ranking->rest.counters && ranking->buckets_left)
		ranking->rest = ranking->program->buckets[--ranking->buckets_left];
	return ranking->rest.counters;
}

static struct gcda_bucket ranking_take(struct ranking *ranking, uint32_t counters)
{
	struct gcda_bucket *rest = &ranking->rest;
	if (!rest->counters)
		return (struct gcda_bucket){0};
	int64_t share = (int64_t)fraction_of((uint64_t)rest->sum, counters, rest->counters);
	rest->counters -= counters;
	rest->sum = gcda_subtract(rest->sum, share);
	return (struct gcda_bucket){.counters = counters, .min = rest->min, .sum = share};
}

// Which counter lies in which bucket is not known, so the two sides pair up by rank.
static void merge_histograms(struct gcda_program *target, const struct gcda_program *source,
                             struct arena *arena)
{
	struct ranking first = {target, target->num_buckets},
		       second = {source, source->num_buckets};
	struct histogram sum = {0};
	for (;;) {
		uint32_t in_first = ranking_peek(&first), in_second = ranking_peek(&second);
		uint32_t counters =
			in_first && in_second ? MIN(in_first, in_second) : MAX(in_first, in_second);
		if (!counters)
			break;
		struct gcda_bucket a = ranking_take(&first, counters);
		struct gcda_bucket b = ranking_take(&second, counters);
		histogram_add(&sum, counters, gcda_add(a.min, b.min), gcda_add(a.sum, b.sum));
	}
	keep_histogram(target, &sum, arena);
}

static void merge_program(struct gcda_program *target, const struct gcda_program *source,
                          struct arena *arena)
{
	target->extent = MAX(target->extent, source->extent);
	target->runs += source->runs;
	target->sum_all = gcda_add(target->sum_all, source->sum_all);
	target->run_max = MAX(target->run_max, source->run_max);
	target->sum_max = gcda_add(target->sum_max, source->sum_max);
	if (source->num_buckets)
		merge_histograms(target, source, arena);
}

static uint64_t identity_of(const struct gcda_program *program)
{
	return program->of_object ? UINT64_MAX
	                          : (uint64_t)program->checksum << 32 | program->counters;
}

static void merge_programs(struct gcda_file *target, const struct gcda_file *source,
                           bool source_is_earlier)
{
	const struct gcda_file *in_order[2] = {target, target};
	in_order[!source_is_earlier] = source;
	struct arena *arena = &target->arena;
	struct gcda_program *all = ARENA_ARRAY(arena, struct gcda_program,
	                                       target->num_programs + source->num_programs);
	uint32_t count = 0;
	CLEANUP(table_free) struct table by_identity = {0};
	for (size_t side = 0; side < 2; side++) {
		for (size_t i = 0; i < in_order[side]->num_programs; i++) {
			const struct gcda_program *program = &in_order[side]->programs[i];
			uint32_t index = table_intern(&by_identity, identity_of(program), count);
			if (index < count) {
				merge_program(&all[index], program, arena);
				continue;
			}
			all[count] = *program;
			all[count++].buckets =
				arena_copy(arena, program->buckets, program->num_buckets,
			                   sizeof *program->buckets);
		}
	}
	target->programs = all;
	target->num_programs = count;
}

void gcda_summaries_merge(struct gcda_file *target, const struct gcda_file *source,
                          bool source_is_earlier)
{
	// A file without a summary does not show who wrote it.
	if (!target->has_object_summary && !target->num_programs)
		target->from_clang = source->from_clang;
	target->has_object_summary |= source->has_object_summary;
	target->runs += source->runs;
	target->sum_max += source->sum_max;
	if (source->num_programs)
		merge_programs(target, source, source_is_earlier);
}

static void scale_program(struct gcda_program *program, const struct gcda_scale *scale,
                          struct arena *arena)
{
	// A weight stands for more runs, and the other scales for longer or shorter ones.
	if (scale->method == GCDA_BY_WEIGHT)
		program->runs = (uint32_t)gcda_scale_count(scale, program->runs);
	else
		program->run_max = gcda_scale_count(scale, program->run_max);
	program->sum_all = gcda_scale_count(scale, program->sum_all);
	program->sum_max = gcda_scale_count(scale, program->sum_max);
	struct histogram scaled = {0};
	for (size_t i = 0; i < program->num_buckets; i++) {
		const struct gcda_bucket *bucket = &program->buckets[i];
		histogram_add(&scaled, bucket->counters, gcda_scale_count(scale, bucket->min),
		              gcda_scale_count(scale, bucket->sum));
	}
	keep_histogram(program, &scaled, arena);
}

void gcda_summaries_scale(struct gcda_file *file, const struct gcda_scale *scale)
{
	if (scale->method == GCDA_BY_WEIGHT)
		file->runs = (uint32_t)gcda_scale_count(scale, file->runs);
	file->sum_max = (uint32_t)gcda_scale_count(scale, file->sum_max);
	for (size_t i = 0; i < file->num_programs; i++)
		scale_program(&file->programs[i], scale, &file->arena);
}
