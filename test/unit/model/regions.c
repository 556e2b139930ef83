#include "model/coverage/regions.h"

#include "algo/random.h"
#include <criterion/criterion.h>

#define COLUMNS 200

struct painting {
	struct random random;
	VECTOR(struct region) regions;
	uint64_t counts[COLUMNS]; // Of the innermost region at each column.
};

static void paint(struct painting *painting, uint32_t begin, uint32_t end)
{
	uint64_t count = random_up_to(&painting->random, 3);
	*vector_push(&painting->regions) =
		(struct region){place_at(1, begin), place_at(1, end), count};
	for (uint32_t column = begin; column < end; column++)
		painting->counts[column] = count;
	for (uint32_t at = begin + (uint32_t)random_up_to(&painting->random, 4); at < end;) {
		uint32_t stop = at + 1 + (uint32_t)random_up_to(&painting->random, end - at - 1);
		if (stop - at < end - begin)
			paint(painting, at, stop);
		at = stop + (uint32_t)random_up_to(&painting->random, 4);
	}
}

Test(regions, each_place_has_the_count_of_its_innermost_region_summed_over_instances)
{
	CLEANUP(segments_free) struct segments segments = {0};
	for (uint32_t seed = 0; seed < 200; seed++) {
		struct painting painting = {0};
		random_seed(&painting.random, seed);
		paint(&painting, 1, COLUMNS);
		struct function_part parts[] = {{0},
		                                {.first_region = (uint32_t)painting.regions.count}};
		struct region_function function = {.parts = parts, painting.regions.items};
		size_t instances = 1 + seed % 2;
		segments_build(&segments, (struct part_use[]){{&function}, {&function}}, instances);
		const struct segment *segment = segments.list.items;
		for (uint32_t column = 1; column < COLUMNS; column++) {
			while (segment[1].place <= place_at(1, column))
				segment++;
			cr_assert(segment->has_count &&
			                  segment->count == instances * painting.counts[column],
			          "seed %u, column %u", seed, column);
		}
		cr_expect_not(segment[1].has_count);
		vector_free(&painting.regions);
	}
}

// Two instances of a function whose line 2 uses a macro with two tests. Each takes one side.
Test(regions, a_branch_is_one_over_instances_but_the_branches_of_a_macro_stay_apart)
{
	struct function_part parts[] = {{0, 0, 0, NOT_EXPANDED}, {1, 2, 0, 1}, {0, 3, 2}};
	struct region regions[] = {
		{place_at(1, 1), place_at(3, 2), 1},
		{place_at(2, 3), place_at(2, 8), 1, .target = 1, .kind = REGION_EXPANSION},
		{place_at(9, 1), place_at(9, 20), 1, .part = 1},
	};
	struct region_branch branches[2][2];
	struct region_function functions[2];
	for (uint32_t i = 0; i < 2; i++) {
		branches[i][0] = (struct region_branch){place_at(9, 1), place_at(9, 5), {i, !i}, 1};
		branches[i][1] = (struct region_branch){place_at(9, 9), place_at(9, 12), {0, 0}, 1};
		functions[i] = (struct region_function){span_of(i ? "a.c:g" : "a.m:-[A f:]"), parts,
		                                        regions, branches[i], .num_parts = 2};
	}
	struct region_file file = {.uses = (struct part_use[]){{&functions[0]}, {&functions[1]}},
	                           2};
	CLEANUP(coverage_source_free) struct coverage_source source = {0};
	region_file_unify(&file, &source);
	struct coverage_totals totals = coverage_source_totals(&source, false);
	cr_expect_eq(totals.of[MEASURE_LINES].total, 3);
	cr_expect_eq(totals.of[MEASURE_FUNCTIONS].total, 1);
	cr_expect_eq(totals.of[MEASURE_BRANCHES].total, 4);
	cr_expect_eq(totals.of[MEASURE_BRANCHES].covered, 2);
	cr_expect_eq(source.branches.items[3].line, 2);
	cr_expect(span_equal(source.functions.items[0].name, span_of("-[A f:]")));
	cr_expect(span_equal(source.functions.items[1].name, span_of("g")));
}
