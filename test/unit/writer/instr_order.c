// The writer sorts only some names. Its order must be that of inserting them all, sorted.
#include "algo/random.h"
#include "format/hash_table.h"
#include "hash/md5.h"
#include "writer/instr/internal.h"
#include <criterion/criterion.h>

// Name i has records i and, if it is repeated, count + i. Names ascend.
static struct instr_profile invent_profile(size_t count, size_t repeats, struct arena *arena)
{
	struct instr_profile profile = {
		.records = ARENA_ARRAY(arena, struct instr_record, count + repeats),
		.num_records = count + repeats};
	for (size_t i = 0; i < count + repeats; i++) {
		CLEANUP(buffer_free) struct buffer text = {0};
		buffer_printf(&text, "a_long_common_prefix_%06zu", i % count);
		struct span name = arena_copy_span(arena, buffer_span(&text));
		profile.records[i] = (struct instr_record){md5_name(name), i, name.data,
		                                           .name_size = (uint32_t)name.size};
	}
	return profile;
}

static void expect_order_of_insertion(size_t count, size_t repeats, size_t shuffle_step)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct instr_profile profile = invent_profile(count, repeats, &arena);
	uint64_t *hashes = ARENA_ARRAY(&arena, uint64_t, count);
	uint32_t *wanted = ARENA_ARRAY(&arena, uint32_t, count);
	for (size_t i = 0; i < count; i++)
		hashes[i] = profile.records[i].name_ref;
	hash_table_order(hashes, count, wanted);
	struct random random;
	random_seed(&random, 1);
	for (size_t i = 0; i < count; i += shuffle_step) {
		size_t other = shuffle_step == 1 ? random_up_to(&random, i) : i / shuffle_step;
		struct instr_record held = profile.records[i];
		profile.records[i] = profile.records[other];
		profile.records[other] = held;
	}

	struct pool *pool = pool_new(3);
	CLEANUP(instr_order_free) struct instr_order order;
	instr_order_init(&order, &profile, llvm_release(22), pool);
	pool_free(pool);
	CLEANUP(vector_free) entry_list entries = {0};
	size_t done = 0;
	for (size_t item = 0; item < profile.num_records;) {
		item = instr_order_entries(&order, item, profile.num_records, &entries);
		for (size_t i = 0; i < entries.count; i++, done++)
			if (md5_name(entries.items[i].name) != hashes[wanted[done]] ||
			    entries.items[i].num_records != 1 + (size_t)(wanted[done] < repeats))
				cr_assert_fail("%zu names: entry %zu", count, done);
	}
	cr_expect(done == count && order.num_names == count);
}

Test(instr_order, is_that_of_sorted_insertion_at_every_small_size)
{
	for (size_t count = 0; count < 200; count++)
		expect_order_of_insertion(count, count % 3 ? 0 : count / 2, 1);
}

Test(instr_order, is_so_when_a_sample_chooses_the_names_to_sort)
{
	expect_order_of_insertion(6143, 0, 1);
	expect_order_of_insertion(6144, 6144, 1);
	expect_order_of_insertion(50000, 100, 1);
}

Test(instr_order, is_so_when_the_sample_has_only_the_lowest_names)
{
	expect_order_of_insertion(20000, 0, 64);
}
