#include "io/input.h"
#include "proftool.h"
#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

#define TEXT "testdata/instr/text/"
#define RAW "testdata/instr/clang22/"
#define GCDA "testdata/gcda/runs/a/gcc12-pgo.gcda"

static proftool_error error;
static proftool_merge *merge;
static struct buffer warnings;

static void note_warning(void *data, const char *message)
{
	buffer_printf(data, "%s\n", message);
}

static void set_up(void)
{
	cr_assert_eq(proftool_merge_new(note_warning, &warnings, &merge, &error), PROFTOOL_OK);
}

static void tear_down(void)
{
	proftool_merge_free(merge);
	buffer_free(&warnings);
}

TestSuite(api, .init = set_up, .fini = tear_down);

static void release(proftool_profile **profile)
{
	proftool_profile_free(*profile);
}

#define PROFILE CLEANUP(release) proftool_profile

static proftool_profile *open_path(const char *path)
{
	proftool_profile *profile;
	cr_assert_eq(proftool_profile_open_path(path, &profile, &error), PROFTOOL_OK, "%s",
	             error.message);
	return profile;
}

// From an odd address, in a block that is gone afterwards.
static proftool_status add_bytes(const char *path, uint64_t weight)
{
	CLEANUP(input_close) struct input in = {0};
	cr_assert(input_open(&in, path, &(struct error){0}), "%s", path);
	CLEANUP(memory_release) char *block = memory_alloc(in.bytes.size + 1, 1);
	memcpy(block + 1, in.bytes.data, in.bytes.size);
	return proftool_merge_add_buffer(merge, block + 1, in.bytes.size, weight, &error);
}

static struct span result(void)
{
	const void *data;
	size_t size;
	cr_assert_eq(proftool_merge_write_buffer(merge, &data, &size, &error), PROFTOOL_OK, "%s",
	             error.message);
	return (struct span){data, size};
}

static proftool_profile *open_result(void)
{
	struct span bytes = result();
	proftool_profile *sum;
	cr_assert_eq(proftool_profile_open_buffer(bytes.data, bytes.size, &sum, NULL), PROFTOOL_OK);
	return sum;
}

static void expect_file(const char *path, struct span bytes)
{
	CLEANUP(input_close) struct input in = {0};
	cr_assert(input_open(&in, path, &(struct error){0}));
	cr_expect(span_equal(in.bytes, bytes), "%s differs", path);
}

static void expect_error(proftool_status got, proftool_status wanted, const char *text)
{
	cr_expect_eq(got, wanted, "status %d: %s", got, error.message);
	cr_expect_eq(error.status, wanted);
	cr_expect(strstr(error.message, text), "'%s' lacks '%s'", error.message, text);
}

static uint64_t first_count(const proftool_function *function)
{
	uint64_t count = 0;
	cr_assert_not_null(function);
	proftool_function_counts(function, &count, 1);
	return count;
}

Test(api, walks_functions_by_name_and_hash)
{
	PROFILE *profile = open_path(TEXT "several-hashes.proftext");
	const uint64_t hashes[] = {1, 3, 41, 77, 900, UINT64_C(9223372036854775813)};
	cr_expect_eq(proftool_profile_kind(profile), PROFTOOL_KIND_INSTR);
	cr_assert_eq(proftool_profile_num_functions(profile), COUNT_OF(hashes));
	for (size_t i = 0; i < COUNT_OF(hashes); i++) {
		const proftool_function *function = proftool_profile_function(profile, i);
		const char *name = proftool_function_name(function);
		cr_expect_str_eq(name, i ? "twin" : "single");
		cr_expect_eq(proftool_function_hash(function), hashes[i]);
		cr_expect_eq(proftool_profile_find(profile, name, &hashes[i]), function);
	}
	cr_expect_null(proftool_profile_function(profile, COUNT_OF(hashes)));
	cr_expect_eq(proftool_function_hash(proftool_profile_find(profile, "twin", NULL)), 3);
	cr_expect_null(proftool_profile_find(profile, "twin", &hashes[0]));
	cr_expect_null(proftool_profile_find(profile, "twi", NULL));
	cr_expect_null(proftool_profile_find(profile, "zebra", NULL));
}

Test(api, copies_no_more_counts_than_fit)
{
	PROFILE *profile = open_path(TEXT "plain-a.proftext");
	const proftool_function *parse = proftool_profile_find(profile, "parse", NULL);
	uint64_t counts[] = {9, 9, 9, 9};
	cr_expect_eq(proftool_function_counts(parse, NULL, 0), 3);
	cr_expect_eq(proftool_function_counts(parse, counts, 2), 3);
	cr_expect_arr_eq(counts, ((uint64_t[]){40, 38, 9, 9}), sizeof counts);
	cr_expect_eq(proftool_function_counts(parse, counts, 4), 3);
	cr_expect_arr_eq(counts, ((uint64_t[]){40, 38, 2, 9}), sizeof counts);
}

Test(api, tells_why_a_profile_cannot_be_opened)
{
	static const struct {
		const char *path, *text;
		proftool_status status;
	} cases[] = {
		{"-", "-: cannot open", PROFTOOL_ERROR_IO},
		{"testdata", "testdata: cannot read", PROFTOOL_ERROR_IO},
		{"testdata/instr/bad/cut-in-counters.profraw", "cut-in-counters.profraw: offset",
	         PROFTOOL_ERROR_MALFORMED},
		{"testdata/instr/bad/cut-in-header.profdata", "truncated",
	         PROFTOOL_ERROR_MALFORMED},
		{"testdata/instr/bad/future-version.profraw", "version",
	         PROFTOOL_ERROR_UNSUPPORTED},
		{"testdata/gcda/bad/length-odd.gcda", "length-odd.gcda", PROFTOOL_ERROR_MALFORMED},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		proftool_profile *profile;
		expect_error(proftool_profile_open_path(cases[i].path, &profile, &error),
		             cases[i].status, cases[i].text);
		cr_expect_null(profile);
	}
}

Test(api, merges_buffers_into_the_bytes_of_llvm)
{
	cr_assert_eq(proftool_merge_set(merge, PROFTOOL_OPTION_LLVM, 22, NULL), PROFTOOL_OK);
	cr_assert_eq(add_bytes(RAW "ir.1.profraw", 1), PROFTOOL_OK);
	cr_assert_eq(add_bytes(RAW "ir.2.profraw", 1), PROFTOOL_OK);
	cr_assert_eq(add_bytes(RAW "ir.3.profraw", 1), PROFTOOL_OK);
	expect_file(RAW "ir.profdata", result());
	cr_expect_eq(warnings.size, 0);
}

Test(api, weighs_profiles_and_outlives_them)
{
	proftool_profile *profile = open_path(TEXT "plain-a.proftext");
	cr_assert_eq(proftool_merge_add_profile(merge, profile, 3, NULL), PROFTOOL_OK);
	cr_assert_eq(proftool_merge_add_profile(merge, profile, 2, NULL), PROFTOOL_OK);
	proftool_profile_free(profile);
	PROFILE *sum = open_result();
	cr_expect_eq(first_count(proftool_profile_find(sum, "parse", NULL)), 200);
}

Test(api, a_refused_input_leaves_no_trace)
{
	expect_error(add_bytes("testdata/gcda/bad/length-odd.gcda", 1), PROFTOOL_ERROR_MALFORMED,
	             "buffer");
	cr_assert_eq(add_bytes(TEXT "plain-a.proftext", 1), PROFTOOL_OK);
	cr_expect_str_empty(error.message);
	expect_error(add_bytes("testdata/instr/bad/good-then-bad.proftext", 1),
	             PROFTOOL_ERROR_MALFORMED, "buffer:");
	expect_error(add_bytes(GCDA, 1), PROFTOOL_ERROR_INCOMPATIBLE, ".gcda");
	expect_error(add_bytes(TEXT "plain-a.proftext", 0), PROFTOOL_ERROR_USAGE, "weight");
	PROFILE *sum = open_result();
	cr_expect_eq(proftool_profile_num_functions(sum), 4);
	cr_expect_eq(first_count(proftool_profile_find(sum, "parse", NULL)), 40);
}

Test(api, warns_of_what_it_drops)
{
	cr_assert_eq(add_bytes(TEXT "plain-a.proftext", 1), PROFTOOL_OK);
	cr_assert_eq(add_bytes(TEXT "counters-mismatch.proftext", 1), PROFTOOL_OK);
	cr_expect(strstr(buffer_string(&warnings), "parse"));
}

Test(api, options_shape_the_result)
{
	cr_assert_eq(proftool_merge_set(merge, PROFTOOL_OPTION_TEXT, 1, NULL), PROFTOOL_OK);
	cr_assert_eq(proftool_merge_set(merge, PROFTOOL_OPTION_SPARSE, 1, NULL), PROFTOOL_OK);
	expect_error(add_bytes(GCDA, 1), PROFTOOL_ERROR_USAGE, "PROFTOOL_OPTION_TEXT");
	cr_assert_eq(add_bytes(TEXT "plain-a.proftext", 1), PROFTOOL_OK);
	cr_expect(span_contains(result(), span_of("parse\n# Func Hash:")));
	cr_expect_not(span_contains(result(), span_of("idle")));
}

Test(api, writes_the_version_of_a_release)
{
	expect_error(proftool_merge_set(merge, PROFTOOL_OPTION_LLVM, 3, &error),
	             PROFTOOL_ERROR_USAGE, "cannot be 3");
	expect_error(proftool_merge_set(merge, 99, 1, &error), PROFTOOL_ERROR_UNSUPPORTED, "99");
	cr_assert_eq(proftool_merge_set(merge, PROFTOOL_OPTION_LLVM, 13, NULL), PROFTOOL_OK);
	cr_assert_eq(add_bytes(RAW "ir.1.profraw", 1), PROFTOOL_OK);
	cr_expect_eq(result().data[8], 7);
}

Test(api, refuses_calls_out_of_order)
{
	expect_error(proftool_merge_write_path(merge, "unwritten", &error), PROFTOOL_ERROR_USAGE,
	             "no input");
	cr_assert_eq(add_bytes(GCDA, 1), PROFTOOL_OK);
	expect_error(proftool_merge_set(merge, PROFTOOL_OPTION_TEXT, 1, &error),
	             PROFTOOL_ERROR_USAGE, "before the first input");
	expect_file(GCDA, result());
	expect_error(add_bytes(GCDA, 1), PROFTOOL_ERROR_USAGE, "no more inputs");
}

Test(api, writes_again_after_a_failure)
{
	char path[] = "/tmp/proftool-api-XXXXXX";
	close(mkstemp(path));
	cr_assert_eq(add_bytes(RAW "ir.1.profraw", 1), PROFTOOL_OK);
	expect_error(proftool_merge_write_path(merge, "no/such/folder", &error), PROFTOOL_ERROR_IO,
	             "no/such/folder");
	expect_error(proftool_merge_write_path(merge, "testdata", &error), PROFTOOL_ERROR_IO,
	             "not a regular file");
	cr_expect_eq(proftool_merge_write_path(merge, path, &error), PROFTOOL_OK);
	expect_file(path, result());
	unlink(path);
}

Test(api, names_gcda_functions_from_their_notes)
{
	PROFILE *profile = open_path("testdata/gcda/notes/gcc-12.gcda");
	cr_expect_eq(proftool_profile_kind(profile), PROFTOOL_KIND_GCDA);
	const proftool_function *named = proftool_profile_find(profile, "main", NULL);
	cr_assert_eq(proftool_merge_add_profile(merge, profile, 4, NULL), PROFTOOL_OK);
	PROFILE *sum = open_result();
	for (size_t i = 0; i < proftool_profile_num_functions(sum); i++) {
		const proftool_function *function = proftool_profile_function(sum, i);
		cr_expect_eq(proftool_function_name(function)[0], '#');
		if (proftool_function_hash(function) == proftool_function_hash(named))
			cr_expect_eq(first_count(function), 4 * first_count(named));
	}
}

Test(api, merges_sample_profiles)
{
	const char text[] = "main:30:1\n 1: 10\n 2: 20\n";
	cr_assert_eq(proftool_merge_add_buffer(merge, text, strlen(text), 2, NULL), PROFTOOL_OK);
	cr_assert_eq(proftool_merge_add_buffer(merge, text, strlen(text), 1, NULL), PROFTOOL_OK);
	PROFILE *sum = open_result();
	cr_expect_eq(proftool_profile_kind(sum), PROFTOOL_KIND_SAMPLE);
	uint64_t counts[2];
	cr_assert_eq(proftool_function_counts(proftool_profile_find(sum, "main", NULL), counts, 2),
	             2);
	cr_expect_arr_eq(counts, ((uint64_t[]){30, 60}), sizeof counts);
}

Test(api, merges_memprof_profiles)
{
	expect_error(add_bytes("testdata/memprof/pool-a.memprofraw", 1), PROFTOOL_ERROR_UNSUPPORTED,
	             "needs the binary");
	PROFILE *yaml = open_path("testdata/memprof/basic.yaml");
	cr_assert_eq(proftool_merge_add_profile(merge, yaml, 1, NULL), PROFTOOL_OK);
	PROFILE *sum = open_result();
	cr_expect_eq(proftool_profile_kind(yaml), PROFTOOL_KIND_MEMPROF);
	cr_expect_eq(proftool_profile_kind(sum), PROFTOOL_KIND_MEMPROF);
	cr_expect_eq(proftool_profile_num_functions(sum), proftool_profile_num_functions(yaml));
	cr_expect_gt(first_count(proftool_profile_function(sum, 0)), 0);
}

#if WITH_ELF
#define DUMP "testdata/memprof/pool-a.memprofraw"
#define DUMP_BINARY "testdata/memprof/pool"

Test(api, merges_raw_dumps_with_their_binary)
{
	cr_assert_eq(proftool_merge_set_binary(merge, "no/such/binary", NULL), PROFTOOL_OK);
	expect_error(add_bytes(DUMP, 1), PROFTOOL_ERROR_USAGE, "no/such/binary");
	cr_assert_eq(proftool_merge_set_binary(merge, DUMP_BINARY, NULL), PROFTOOL_OK);
	cr_assert_eq(add_bytes(DUMP, 1), PROFTOOL_OK, "%s", error.message);
	expect_error(proftool_merge_set_binary(merge, NULL, &error), PROFTOOL_ERROR_USAGE,
	             "before");
	struct span bytes = result();
	PROFILE *sum;
	cr_assert_eq(proftool_profile_open_buffer_with_binary(bytes.data, bytes.size, DUMP_BINARY,
	                                                      &sum, NULL),
	             PROFTOOL_OK);
	cr_expect_eq(proftool_profile_kind(sum), PROFTOOL_KIND_MEMPROF);
	cr_expect_gt(first_count(proftool_profile_find(sum, "table", NULL)), 0);
}

Test(api, a_dump_brings_its_binary_to_a_merge)
{
	proftool_profile *dump;
	cr_assert_eq(proftool_profile_open_path_with_binary(DUMP, DUMP_BINARY, &dump, NULL),
	             PROFTOOL_OK);
	cr_expect_not_null(proftool_profile_find(dump, "table", NULL));
	size_t functions = proftool_profile_num_functions(dump);
	cr_assert_eq(proftool_merge_add_profile(merge, dump, 1, NULL), PROFTOOL_OK);
	proftool_profile_free(dump);
	cr_assert_eq(add_bytes(DUMP, 1), PROFTOOL_OK);
	PROFILE *sum = open_result();
	cr_expect_eq(proftool_profile_num_functions(sum), functions);
}

#define RECORDING "testdata/perf/file.data"

static uint64_t entries_of(const proftool_profile *profile, const char *name)
{
	const proftool_function *function = proftool_profile_find(profile, name, NULL);
	uint64_t count;
	cr_assert(function && proftool_function_entry_count(function, &count));
	return count;
}

Test(api, reads_and_merges_a_recording_with_its_binary)
{
	expect_error(add_bytes(RECORDING, 1), PROFTOOL_ERROR_UNSUPPORTED, "needs the binary");
	PROFILE *recording;
	cr_assert_eq(proftool_profile_open_path_with_binary(RECORDING, "testdata/perf/spin",
	                                                    &recording, NULL),
	             PROFTOOL_OK);
	cr_expect_eq(proftool_profile_kind(recording), PROFTOOL_KIND_SAMPLE);
	cr_expect_eq(entries_of(recording, "often"), 14);
	cr_assert_eq(proftool_merge_add_profile(merge, recording, 1, NULL), PROFTOOL_OK);
	cr_assert_eq(add_bytes(RECORDING, 2), PROFTOOL_OK, "%s", error.message);
	PROFILE *sum = open_result();
	cr_expect_eq(entries_of(sum, "often"), 42);
}
#endif

Test(api, an_empty_input_warns_and_sets_no_kind)
{
	PROFILE *empty = open_path("/dev/null");
	cr_expect_eq(proftool_profile_kind(empty), PROFTOOL_KIND_EMPTY);
	cr_expect_eq(proftool_profile_num_functions(empty), 0);
	cr_expect_null(proftool_profile_find(empty, "main", NULL));
	cr_assert_eq(proftool_merge_add_profile(merge, empty, 1, NULL), PROFTOOL_OK);
	cr_expect(strstr(buffer_string(&warnings), "/dev/null: it is empty"));
	cr_assert_eq(add_bytes(GCDA, 1), PROFTOOL_OK);
	cr_assert_eq(proftool_merge_add_buffer(merge, "", 0, 1, NULL), PROFTOOL_OK);
	expect_file(GCDA, result());
}

Test(api, empty_inputs_alone_give_a_profile_without_functions)
{
	cr_assert_eq(proftool_merge_add_buffer(merge, "", 0, 1, NULL), PROFTOOL_OK);
	PROFILE *sum = open_result();
	cr_expect_eq(proftool_profile_kind(sum), PROFTOOL_KIND_INSTR);
	cr_expect_eq(proftool_profile_num_functions(sum), 0);
}

Test(api, gives_an_entry_count_only_where_the_profile_holds_one)
{
	static const struct {
		const char *text;
		proftool_instrumentation instrumentation;
		int ran, is_known;
		uint64_t count;
	} cases[] = {
		{"f\n1\n2\n7\n90\n", PROFTOOL_INSTRUMENTATION_FRONT_END, 1, 1, 7},
		{"f\n1\n2\n0\n0\n", PROFTOOL_INSTRUMENTATION_FRONT_END, 0, 1, 0},
		{":ir\nf\n1\n2\n0\n90\n", PROFTOOL_INSTRUMENTATION_IR, 1, 0, 0},
		{":ir\nf\n1\n2\n7\n90\n", PROFTOOL_INSTRUMENTATION_IR, 1, 0, 0},
		{":ir\n:entry_first\nf\n1\n2\n7\n90\n", PROFTOOL_INSTRUMENTATION_IR, 1, 1, 7},
		{":single_byte_coverage\nf\n1\n1\n1\n", PROFTOOL_INSTRUMENTATION_FRONT_END, 1, 0,
	         0},
		{"f\n1\n1\n18446744073709551615\n", PROFTOOL_INSTRUMENTATION_FRONT_END, 1, 0, 0},
		{"f:30:4\n 1: 30\n", PROFTOOL_INSTRUMENTATION_NONE, 1, 1, 4},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *text = cases[i].text;
		PROFILE *profile;
		cr_assert_eq(proftool_profile_open_buffer(text, strlen(text), &profile, &error),
		             PROFTOOL_OK, "%s", error.message);
		const proftool_function *function = proftool_profile_find(profile, "f", NULL);
		uint64_t count = 99;
		cr_expect_eq(proftool_profile_instrumentation(profile), cases[i].instrumentation,
		             "%s", text);
		cr_expect_eq(proftool_function_ran(function), cases[i].ran, "%s", text);
		cr_expect_eq(proftool_function_entry_count(function, &count), cases[i].is_known,
		             "%s", text);
		cr_expect_eq(count, cases[i].count, "%s", text);
	}
}
