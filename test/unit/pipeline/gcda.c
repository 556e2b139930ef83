#include "merge/gcda/gcda.h"
#include "algo/random.h"
#include "format/encoding.h"
#include "format/gcda/gcda.h"
#include "io/input.h"
#include "merge/gcda/internal.h"
#include "reader/gcda/gcda.h"
#include "writer/gcda/gcda.h"
#include <criterion/criterion.h>

#define VALUES(...) (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))
#define WORDS(...) (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__}))
#define GCC_12_HEADER MAGIC_GCDA, 0x4232322a, 1, 2
#define FUNCTION GCDA_TAG_FUNCTION, 12, 7, 8, 9
#define ARCS GCDA_TAG_FIRST_COUNTERS
#define TOPN (GCDA_TAG_FIRST_COUNTERS + 3 * GCDA_TAG_COUNTERS_STEP)
#define CALLEE(function) (INT64_C(1) << 32 | (function))

static const char *const samples[] = {
	"testdata/gcda/written/google49-lipo.gcda", "testdata/gcda/written/gcc8-cov.gcda",
	"testdata/gcda/written/gcc10-pgo.gcda",     "testdata/gcda/written/gcc11-pgo.gcda",
	"testdata/gcda/written/s390x-pgo.gcda",     "testdata/gcda/written/gcc16-paths.gcda",
};

static size_t expect_merge(enum gcda_rule rule, int64_t *target, size_t target_count,
                           int64_t *source, size_t source_count, const int64_t *wanted,
                           size_t count)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct gcda_counters sum = {target, target_count, 1};
	size_t conflicts = gcda_counters_merge(
		rule, &sum, &(struct gcda_counters){source, source_count, 1}, &arena);
	cr_assert_eq(sum.count, count);
	cr_expect_arr_eq(sum.values, wanted, count * sizeof *wanted, "rule %d", rule);
	return conflicts;
}

Test(gcda, sums_wrap_and_the_first_call_wins)
{
	expect_merge(GCDA_ADD, VALUES(INT64_MAX), VALUES(1), VALUES(INT64_MIN));
	expect_merge(GCDA_TIME, VALUES(0, 3, 3, 2), VALUES(4, 0, 1, 5), VALUES(4, 3, 1, 2));
}

Test(gcda, a_tied_vote_keeps_the_target)
{
	expect_merge(GCDA_SINGLE, VALUES(1, 5, 9), VALUES(2, 5, 6), VALUES(1, 0, 15));
	expect_merge(GCDA_DELTA, VALUES(8, 1, 5, 9), VALUES(7, 2, 6, 6), VALUES(8, 2, 1, 15));
}

Test(gcda, direct_calls_need_a_callee)
{
	cr_expect_eq(expect_merge(GCDA_DIRECT_CALL, VALUES(5, 1), VALUES(CALLEE(2), 2),
	                          VALUES(CALLEE(2), 3)),
	             0);
	cr_expect_eq(
		expect_merge(GCDA_DIRECT_CALL, VALUES(5, 1), VALUES(CALLEE(0), 2), VALUES(0, 0)),
		0);
	cr_expect_eq(expect_merge(GCDA_DIRECT_CALL, VALUES(CALLEE(1), 1), VALUES(CALLEE(2), 2),
	                          VALUES(CALLEE(1), 3)),
	             1);
}

Test(gcda, full_topn_sites_drop_their_rarest_value)
{
	expect_merge(GCDA_CALL_TOPN, VALUES(9, 1, 5, 2, 3, 3, 3, 4, 1),
	             VALUES(8, 5, 3, 4, 9, 0, 0, 0, 0), VALUES(9, 4, 10, 1, 5, 2, 3, 3, 3));
	expect_merge(GCDA_FIXED_TOPN, VALUES(20, 1, 5, 2, 3, 3, 6, 4, 6),
	             VALUES(5, 5, 1, 6, 4, 0, 0, 0, 0), VALUES(-25, 1, 5, 6, 4, 3, 6, 4, 6));
	expect_merge(GCDA_LISTED_TOPN, VALUES(-4, 1, 7, 3), VALUES(3, 2, 8, 1, 7, 2),
	             VALUES(-7, 2, 7, 5, 8, 1));
}

Test(gcda, a_factor_saturates)
{
	const struct gcda_scale scale = {GCDA_BY_FACTOR, .factor = 1e30F};
	cr_expect_eq(gcda_scale_count(&scale, 1), INT64_MAX);
	cr_expect_eq(gcda_scale_count(&scale, -1), INT64_MIN);
}

Test(gcda, other_programs_keep_the_order_of_the_inputs)
{
	for (int source_is_earlier = 0; source_is_earlier < 2; source_is_earlier++) {
		struct gcda_program first = {.checksum = 1}, second = {.checksum = 2};
		CLEANUP(gcda_file_free)
		struct gcda_file target = {.programs = &first, .num_programs = 1};
		gcda_summaries_merge(&target,
		                     &(struct gcda_file){.programs = &second, .num_programs = 1},
		                     source_is_earlier);
		cr_assert_eq(target.num_programs, 2);
		cr_expect_eq(target.programs[0].checksum, source_is_earlier ? 2 : 1);
	}
}

static bool read_words(struct gcda_file *file, struct error *err, const uint32_t *words,
                       size_t count)
{
	return gcda_read((struct span){(const char *)words, count * sizeof *words}, file, err);
}

Test(gcda, a_claim_of_many_zeros_is_never_expanded)
{
	CLEANUP(gcda_file_free) struct gcda_file sum = {0}, next = {0};
	CLEANUP(buffer_free) struct buffer out = {0};
	struct error err = {0};
	cr_assert(read_words(&sum, &err, WORDS(GCC_12_HEADER, FUNCTION, ARCS, 0x80000000)));
	cr_assert(read_words(&next, &err, WORDS(GCC_12_HEADER, FUNCTION, ARCS, 0x80000000)));
	gcda_weigh(&next, 3);
	cr_assert(gcda_merge(&sum, &next, GCDA_AS_RUNTIME, &(struct gcda_losses){0}, &err));
	cr_assert(gcda_write(&sum, &out, &err));
	cr_expect_lt(sum.arena.size + out.size, 64 * KIB);
	cr_expect_eq(load_u32(out.data + out.size - 8, false), 0x80000000);

	gcda_file_free(&next);
	cr_expect_not(read_words(&next, &err, WORDS(GCC_12_HEADER, FUNCTION, TOPN, 0x80000000)));
	cr_expect_eq(err.code, ERROR_UNSUPPORTED);
}

Test(gcda, a_function_that_was_not_linked_takes_the_other_side)
{
	for (enum gcda_mode mode = GCDA_AS_RUNTIME; mode <= GCDA_AS_GCOV_TOOL; mode++) {
		CLEANUP(gcda_file_free) struct gcda_file sum = {0}, next = {0};
		struct error err = {0};
		cr_assert(read_words(&sum, &err, WORDS(GCC_12_HEADER, GCDA_TAG_FUNCTION, 0, 0)));
		cr_assert(read_words(&next, &err, WORDS(GCC_12_HEADER, FUNCTION, ARCS, 8, 5, 0)));
		cr_assert(gcda_merge(&sum, &next, mode, &(struct gcda_losses){0}, &err));
		gcda_file_free(&next);
		cr_expect_eq(sum.functions[0].ident, 7);
		cr_expect_eq(gcda_file_totals(&sum).sum, 5);
	}
}

Test(gcda, every_cut_file_is_called_truncated)
{
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		CLEANUP(input_close) struct input in = {0};
		cr_assert(input_open(&in, samples[i], &(struct error){0}));
		for (size_t size = 1; size < in.bytes.size; size++) {
			CLEANUP(gcda_file_free) struct gcda_file file = {0};
			struct error err = {0};
			gcda_read((struct span){in.bytes.data, size}, &file, &err);
			if (!strstr(err.cause, "truncated"))
				cr_assert_fail("%s cut at %zu: '%s'", samples[i], size, err.cause);
		}
	}
}

static void damage(struct buffer *copy, struct span bytes, struct random *random)
{
	copy->size = 0;
	char *data = memcpy(buffer_extend(copy, bytes.size), bytes.data, bytes.size);
	for (uint64_t hits = random_up_to(random, 2) + 1; hits--;)
		data[random_up_to(random, bytes.size - 1)] ^= (char)(1 << random_up_to(random, 7));
}

// Whether it reads back, and then gives the same bytes again.
static bool survives_writing(const struct gcda_file *file)
{
	CLEANUP(buffer_free) struct buffer first = {0}, second = {0};
	CLEANUP(gcda_file_free) struct gcda_file again = {0};
	struct error err = {0};
	return gcda_write(file, &first, &err) && gcda_read(buffer_span(&first), &again, &err) &&
	       gcda_write(&again, &second, &err) &&
	       span_equal(buffer_span(&first), buffer_span(&second));
}

Test(gcda, whatever_is_merged_from_damaged_files_reads_back)
{
	struct random random;
	random_seed(&random, 1);
	CLEANUP(buffer_free) struct buffer copy = {0};
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		CLEANUP(input_close) struct input in = {0};
		cr_assert(input_open(&in, samples[i], &(struct error){0}));
		for (int round = 0; round < 2000; round++) {
			CLEANUP(gcda_file_free) struct gcda_file sum = {0}, next = {0};
			struct error err = {0};
			damage(&copy, in.bytes, &random);
			gcda_read(in.bytes, &sum, &err);
			if (!gcda_read(buffer_span(&copy), &next, &err))
				continue;
			gcda_weigh(&next, random_next(&random));
			gcda_merge(&sum, &next, round % 2, &(struct gcda_losses){0}, &err);
			if (!survives_writing(&sum))
				cr_assert_fail("%s, round %d", samples[i], round);
		}
	}
}

Test(gcda, the_quick_way_gives_what_the_plain_merge_gives)
{
	static const char *const paths[] = {"testdata/gcda/notes/gcc-11.gcda",
	                                    "testdata/gcda/notes/gcc-12.gcda"};
	struct random random;
	random_seed(&random, 3);
	size_t quick_rounds = 0;
	for (size_t round = 0; round < 4000; round++) {
		CLEANUP(input_close) struct input in = {0};
		CLEANUP(gcda_file_free) struct gcda_file quick = {0}, plain = {0}, next = {0};
		CLEANUP(buffer_free) struct buffer copy = {0}, got = {0}, wanted = {0};
		struct error err = {0};
		cr_assert(input_open(&in, paths[round % 2], &err));
		gcda_read(in.bytes, &quick, &err);
		gcda_read(in.bytes, &plain, &err);
		damage(&copy, in.bytes, &random);
		copy.size -= round % 5 ? 0 : random_up_to(&random, copy.size);
		struct gcda_run run = {.arcs = (const uint8_t *[8]){0}};
		if (!gcda_read_run(buffer_span(&copy), &quick, &run))
			continue;
		quick_rounds++;
		gcda_add_run(&quick, &run);
		cr_assert(gcda_read(buffer_span(&copy), &next, &err) &&
		                  gcda_merge(&plain, &next, GCDA_AS_RUNTIME,
		                             &(struct gcda_losses){0}, &err),
		          "%s", err.cause);
		cr_assert(gcda_write(&quick, &got, &err) && gcda_write(&plain, &wanted, &err));
		cr_assert(span_equal(buffer_span(&got), buffer_span(&wanted)), "round %zu", round);
	}
	cr_expect(HOST_IS_BIG_ENDIAN || quick_rounds > 200);
}

Test(gcda, damaged_notes_name_no_function)
{
	CLEANUP(input_close) struct input counts = {0}, notes = {0};
	cr_assert(input_open(&counts, "testdata/gcda/notes/gcc-12.gcda", &(struct error){0}));
	cr_assert(input_open(&notes, "testdata/gcda/notes/gcc-12.gcno", &(struct error){0}));
	struct random random;
	random_seed(&random, 2);
	CLEANUP(buffer_free) struct buffer copy = {0};
	for (int round = 0; round < 1000; round++) {
		CLEANUP(gcda_file_free) struct gcda_file file = {0};
		struct error err = {0};
		gcda_read(counts.bytes, &file, &err);
		damage(&copy, notes.bytes, &random);
		if (!gcno_name_functions(buffer_span(&copy), &file, &err))
			cr_assert_eq(file.functions[0].name.size, 0);
	}
}
