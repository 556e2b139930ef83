#include "algo/random.h"
#include "algo/sort.h"
#include "algo/table.h"
#include "base/cursor.h"
#include "base/pool.h"
#include "hash/md5.h"
#include <criterion/criterion.h>
#include <stdatomic.h>
#include <stdlib.h>

Test(cursor, refuses_a_count_that_wraps)
{
	struct error err = {0};
	struct cursor c = {.data = (uint8_t[16]){1}, .size = 16, .err = &err};
	cr_assert_null(cursor_take(&c, UINT64_C(1) << 61, 8, "counters"));
	cr_expect_eq(cursor_u64(&c, "hash"), 0);
	cr_expect_str_eq(err.cause, "truncated inside counters");
}

Test(cursor, refuses_a_uleb_past_64_bits)
{
	struct error err = {0};
	struct cursor c = cursor_over(span_of("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
	                                      "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"),
	                              &err);
	cr_expect_eq(cursor_uleb(&c, "a size"), UINT64_MAX);
	cr_expect_eq(cursor_uleb(&c, "a size"), 0);
	cr_expect_eq(err.code, ERROR_MALFORMED);
}

Test(md5, every_lane_count_and_length_equals_the_library)
{
	enum { COUNT = 690 };
	static char text[2 * COUNT];
	struct span names[COUNT];
	uint64_t hashes[COUNT];
	for (size_t i = 0; i < sizeof text; i++)
		text[i] = (char)(i * 131 + 7);
	for (size_t i = 0; i < COUNT; i++)
		names[i] = (struct span){text + i, i * 7 % COUNT};
	for (size_t count = 0; count <= COUNT; count += count < 40 ? 1 : 130) {
		for (enum md5_method method = 0; method <= md5_best_method(); method++) {
			memset(hashes, 0, sizeof hashes);
			md5_names_by(method, names, count, hashes);
			for (size_t i = 0; i < count; i++)
				cr_assert_eq(hashes[i], md5_name(names[i]));
		}
	}
	cr_expect_eq(md5_name(span_of("main")), UINT64_C(0xdb956436e78dd5fa));
}

Test(random, is_the_standard_mersenne_twister)
{
	struct random random;
	random_seed(&random, RANDOM_DEFAULT_SEED);
	for (int i = 1; i < 10000; i++)
		random_next(&random);
	cr_expect_eq(random_next(&random), 4123659995U);
}

Test(table, keeps_every_key_through_growth)
{
	struct table table = {0};
	for (uint32_t i = 0; i < 5000; i++)
		cr_assert_eq(table_intern(&table, (uint64_t)i << 40, i), i);
	for (uint32_t i = 0; i < 5000; i++)
		cr_assert_eq(table_get(&table, (uint64_t)i << 40), i);
	cr_expect_eq(table_get(&table, 1), TABLE_ABSENT);
	table_free(&table);
}

Test(sort, orders_names_with_long_prefixes_and_zero_bytes)
{
	enum { COUNT = 20000, LONGEST = 600 };
	char *text = calloc(COUNT, LONGEST);
	struct span *names = calloc(COUNT, sizeof *names);
	struct sort_item *items = calloc(COUNT, sizeof *items);
	struct random random;
	random_seed(&random, 1);
	for (uint32_t i = 0; i < COUNT; i++) {
		char *name = text + (size_t)i * LONGEST;
		names[i] = (struct span){name, random_next(&random) % LONGEST};
		name[random_next(&random) % LONGEST] = (char)(random_next(&random) % 3 * 100);
		items[i].index = i;
	}
	struct pool *pool = pool_new(3);
	sort_by_name(pool, items, COUNT, names);
	for (size_t i = 1; i < COUNT; i++) {
		int order = span_compare(names[items[i - 1].index], names[items[i].index]);
		if (order > 0 || (!order && items[i - 1].index >= items[i].index))
			cr_assert_fail("items %zu and %zu are out of order", i - 1, i);
	}
	pool_free(pool);
	free(items);
	free(names);
	free(text);
}

struct nest {
	struct pool *pool;
	atomic_size_t sum;
};

static void add_index(void *shared, size_t index)
{
	((struct nest *)shared)->sum += index;
}

static void run_inner_loop(void *shared, size_t index)
{
	pool_for(((struct nest *)shared)->pool, index, add_index, shared);
}

Test(pool, runs_each_task_of_nested_loops_once)
{
	struct nest nest = {pool_new(4)};
	pool_for(nest.pool, 100, run_inner_loop, &nest);
	cr_expect_eq(nest.sum, 100 * 99 * 98 / 6);
	pool_free(nest.pool);
}

Test(span, finds_a_part_at_every_place_and_nowhere_else)
{
	char text[600];
	for (size_t size = 3; size <= sizeof text; size += size < 40 ? 1 : 140) {
		for (size_t at = 0; at + 3 <= size; at++) {
			memset(text, 'a', size);
			text[at + 2] = 'c';
			cr_assert_not(span_contains((struct span){text, size}, span_of("abc")));
			text[at + 1] = 'b';
			cr_assert(span_contains((struct span){text, size}, span_of("abc")));
		}
	}
}
