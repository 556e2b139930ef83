// Holds the merge equal to a plain loop over instr_record_add, in records, order and warnings.
#include "algo/counts.h"
#include "hash/fingerprint.h"
#include "instr_programs.h"
#include "pipeline/instr/instr.h"
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_INPUTS 40

enum encodings { ALL_RAW, ALL_INDEXED, ALL_TEXT, MIXED };

struct inputs {
	struct buffer files[MOST_INPUTS];
	uint64_t weights[MOST_INPUTS];
	char paths[MOST_INPUTS][24];
	bool is_damaged[MOST_INPUTS];
	size_t count;
};

static void note_warning(void *log, enum warning_sort sort, const char *path, const char *text)
{
	if (sort >= WARNING_COUNTER_MISMATCH && sort <= WARNING_OVERFLOW)
		buffer_printf(log, "%s: %s\n", path, text);
}

static void describe(const struct instr_record *record, struct buffer *out)
{
	buffer_put_span(out, instr_name(record));
	buffer_put_u64(out, record->hash);
	buffer_put(out, record->counters, record->num_counters * sizeof(uint64_t));
	if (instr_bitmap_size(record))
		buffer_put(out, record->extras->bitmap, instr_bitmap_size(record));
	for (enum instr_value_kind kind = 0; kind < VALUE_KINDS; kind++) {
		for (size_t i = 0; i < instr_num_sites(record, kind); i++) {
			struct instr_site site = instr_site_at(record, kind, i);
			buffer_put_u32(out, kind << 16 | site.count);
			buffer_put(out, site.values, site.count * sizeof *site.values);
		}
	}
}

static struct job *finished_job(const struct inputs *inputs, struct instr_job_options options,
                                const struct context *context)
{
	struct error err = {0};
	struct input opened[MOST_INPUTS];
	struct merge_source sources[MOST_INPUTS];
	for (size_t i = 0; i < inputs->count; i++) {
		cr_assert(input_from_memory(&opened[i], inputs->paths[i],
		                            buffer_span(&inputs->files[i]), &err));
		sources[i] = (struct merge_source){.path = inputs->paths[i],
		                                   .weight = inputs->weights[i],
		                                   .opened = &opened[i]};
	}
	struct job *job = instr_job_new(&options, context, &err);
	cr_assert(job_add(job, sources, inputs->count, &(struct merge_tally){.mode = FAIL_NEVER},
	                  &err) &&
	                  job->type->finish(job, &err),
	          "%s", err.cause);
	return job;
}

// The warnings, then the records.
static struct buffer merged(const struct inputs *inputs, const struct llvm_release *release,
                            uint64_t threads)
{
	struct buffer result = {0};
	struct context context = {
		.pool = pool_new(threads), .listen = note_warning, .listener = &result};
	struct job *job = finished_job(
		inputs, (struct instr_job_options){INSTR_JOB_DEFAULTS, .release = release},
		&context);
	const struct instr_profile *profile = instr_job_profile(job);
	for (size_t i = 0; i < profile->num_records; i++)
		describe(&profile->records[i], &result);
	job_release(&job);
	pool_free(context.pool);
	return result;
}

struct plain_sum {
	struct instr_rules rules;
	VECTOR(struct instr_record) records;
	struct table by_key;
	struct arena arena;
};

static enum warning_sort add_plainly(struct plain_sum *sum, struct instr_record record,
                                     uint64_t weight)
{
	uint32_t index = table_intern(&sum->by_key, table_key_of_pair(record.name_ref, record.hash),
	                              (uint32_t)sum->records.count);
	if (index < sum->records.count)
		return instr_record_add(&sum->records.items[index], &record, weight, &sum->rules,
		                        &sum->arena);
	record.name = arena_copy(&sum->arena, record.name, record.name_size, 1);
	*vector_push(&sum->records) = record;
	return instr_record_adopt(&sum->records.items[index], weight, &sum->rules, &sum->arena);
}

// Each input has a reader of its own, which has met no function before.
static struct buffer merged_plainly(const struct inputs *inputs, const struct llvm_release *release)
{
	struct buffer result = {0};
	struct plain_sum sum = {instr_rules_for(release)};
	for (size_t i = 0; i < inputs->count; i++) {
		struct instr_reader *reader = instr_reader_new(&(struct instr_read_options){0});
		CLEANUP(arena_free) struct arena arena = {0};
		struct error err = {0};
		struct input in;
		struct instr_file file;
		cr_assert(input_from_memory(&in, "input", buffer_span(&inputs->files[i]), &err));
		bool is_sound = instr_read(reader, &in, &arena, &file, &err);
		cr_assert_eq(is_sound, !inputs->is_damaged[i], "%s", err.cause);
		if (is_sound)
			instr_file_flatten(&file, &arena);
		for (size_t k = 0; is_sound && k < file.profile.num_records; k++) {
			const struct instr_record *record = &file.profile.records[k];
			enum warning_sort sort = add_plainly(&sum, *record, inputs->weights[i]);
			if (sort != INSTR_NO_WARNING)
				buffer_printf(&result, "%s: %.*s: %s\n", inputs->paths[i],
				              SPAN_ARG(instr_name(record)),
				              instr_warning_text(sort));
		}
		instr_reader_free(reader);
	}
	for (size_t i = 0; i < sum.records.count; i++)
		describe(&sum.records.items[i], &result);
	vector_free(&sum.records);
	table_free(&sum.by_key);
	arena_free(&sum.arena);
	return result;
}

// Makes a raw file an indexed or text one, in which a few functions may be marked as hot.
static void convert(struct buffer *file, bool to_text, bool marks_some)
{
	struct inputs one = {.files = {*file}, .weights = {1}, .paths = {"raw"}, .count = 1};
	const struct context context = {0};
	struct job *job = finished_job(
		&one, (struct instr_job_options){INSTR_JOB_DEFAULTS, .text = to_text}, &context);
	const struct instr_profile *profile = instr_job_profile(job);
	for (size_t i = 0; marks_some && i < profile->num_records; i += 9)
		profile->records[i].counters[0] = INSTR_PSEUDO_HOT;
	struct output out;
	output_to_memory(&out);
	cr_assert(job->type->write(job, &out, &(struct error){0}));
	job_release(&job);
	buffer_free(file);
	*file = out.pending;
}

static void invent_inputs(struct inputs *inputs, uint32_t seed, enum encodings encodings,
                          size_t functions)
{
	struct random random;
	random_seed(&random, seed);
	struct program programs[4];
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		programs[i] = program_invent(&random,
		                             1 + functions / 2 + random_up_to(&random, functions),
		                             seed % 3 == 0);
	for (size_t i = 0; i < inputs->count; i++) {
		// Every fourth seed ends in overflow, and some others come near it.
		bool is_large = seed % 2 == 0 && i > inputs->count / 2;
		do
			program_run(&programs[random_up_to(&random, 3)], &random,
			            is_large ? UINT64_C(1) << (seed % 4 ? 54 : 56) : 1000,
			            &inputs->files[i]);
		while (!random_up_to(&random, 4));
		uint64_t encoding =
			encodings == MIXED ? random_up_to(&random, ALL_TEXT) : encodings;
		if (encoding != ALL_RAW)
			convert(&inputs->files[i], encoding == ALL_TEXT,
			        seed % 7 == 0 && !random_up_to(&random, 5));
		// Damage at the very end lets a file's functions reach the dictionary, but not the
		// sum.
		inputs->is_damaged[i] = encoding == ALL_RAW && !random_up_to(&random, i ? 15 : 2);
		if (inputs->is_damaged[i])
			buffer_put_string(&inputs->files[i], "no profile");
		inputs->weights[i] = random_up_to(&random, 2)
		                             ? 1
		                             : 1 + random_up_to(&random, seed % 4 ? 5 : 200);
		snprintf(inputs->paths[i], sizeof inputs->paths[i], "%zu", i);
	}
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		free(programs[i].functions);
}

// True if the merge overflowed.
static bool expect_plain_result(uint32_t seed, enum encodings encodings, size_t functions,
                                size_t count)
{
	struct inputs inputs = {.count = count};
	invent_inputs(&inputs, seed, encodings, functions);
	const struct llvm_release *release = seed % 5 ? NULL : llvm_release(15 + seed % 9);
	CLEANUP(buffer_free) struct buffer plain = merged_plainly(&inputs, release);
	for (uint64_t threads = 1; threads <= 4; threads += 3) {
		CLEANUP(buffer_free) struct buffer fast = merged(&inputs, release, threads);
		cr_expect(span_equal(buffer_span(&fast), buffer_span(&plain)),
		          "seed %u, %d threads", seed, (int)threads);
	}
	for (size_t i = 0; i < count; i++)
		buffer_free(&inputs.files[i]);
	return span_contains(buffer_span(&plain), span_of("counter overflow"));
}

static void expect_plain_results(enum encodings encodings)
{
	int overflows = 0;
	// In short merges, many functions are met just once or twice.
	for (uint32_t seed = 1; seed <= 60; seed++)
		overflows += expect_plain_result(seed, encodings, 30, seed % 2 ? 4 : MOST_INPUTS);
	cr_expect_geq(overflows, 8);
}

Test(instr_fast_path, equals_the_plain_rule_on_raw_inputs)
{
	expect_plain_results(ALL_RAW);
}

Test(instr_fast_path, equals_the_plain_rule_on_indexed_inputs)
{
	expect_plain_results(ALL_INDEXED);
}

Test(instr_fast_path, equals_the_plain_rule_on_text_inputs)
{
	expect_plain_results(ALL_TEXT);
}

Test(instr_fast_path, equals_the_plain_rule_on_mixed_inputs)
{
	expect_plain_results(MIXED);
}

Test(instr_fast_path, saturates_a_sum_that_grows_in_steps_that_are_each_safe)
{
	char text[] = "f\n1\n1\n2305843009213693952\n"; // 2^61.
	struct inputs inputs = {.count = 10};
	for (size_t i = 0; i < inputs.count; i++) {
		inputs.files[i] = (struct buffer){text, strlen(text)};
		inputs.weights[i] = 1;
		snprintf(inputs.paths[i], sizeof inputs.paths[i], "%zu", i);
	}
	CLEANUP(buffer_free) struct buffer plain = merged_plainly(&inputs, NULL);
	CLEANUP(buffer_free) struct buffer fast = merged(&inputs, NULL, 1);
	cr_expect(span_starts_with(buffer_span(&plain), span_of("7: f: counter overflow")));
	cr_expect(span_equal(buffer_span(&fast), buffer_span(&plain)));
}

Test(instr_fast_path, equals_the_plain_rule_when_one_file_is_split_among_threads)
{
	expect_plain_result(1, ALL_RAW, 14000, 10);
	expect_plain_result(12, MIXED, 9000, 10);
}

static void read_run(struct instr_reader *reader, const struct program *program,
                     struct random *random, struct buffer *bytes, struct arena *arena,
                     struct instr_file *file)
{
	struct error err = {0};
	struct input in;
	program_run(program, random, 1000, bytes);
	cr_assert(input_from_memory(&in, "run", buffer_span(bytes), &err));
	cr_assert(instr_read(reader, &in, arena, file, &err), "%s", err.cause);
}

// The plain loop gets its raw records from the reader too, so they are held against the program.
Test(instr_fast_path, lists_the_functions_of_a_raw_file_whatever_it_read_before)
{
	struct random random;
	random_seed(&random, 5);
	struct instr_reader *reader = instr_reader_new(&(struct instr_read_options){0});
	for (int round = 0; round < 20; round++) {
		struct program program = program_invent(&random, 700, true);
		CLEANUP(buffer_free) struct buffer bytes = {0};
		CLEANUP(arena_free) struct arena arena = {0};
		struct instr_file file;
		read_run(reader, &program, &random, &bytes, &arena, &file);
		instr_file_flatten(&file, &arena);
		cr_assert_eq(file.profile.num_records, program.count);
		for (size_t i = 0; i < program.count; i++) {
			const struct function *function = &program.functions[i];
			const struct instr_record *record = &file.profile.records[i];
			char name[32];
			snprintf(name, sizeof name, "function_%u", function->name);
			if (!span_equal(instr_name(record), span_of(name)) ||
			    record->hash != function->hash ||
			    record->num_counters != function->num_counters ||
			    instr_bitmap_size(record) != function->bitmap_size ||
			    instr_num_sites(record, VALUE_CALL_TARGET) != function->num_sites[0] ||
			    instr_num_sites(record, VALUE_MEMOP_SIZE) != function->num_sites[1])
				cr_assert_fail("round %d, record %zu", round, i);
		}
		free(program.functions);
	}
	instr_reader_free(reader);
}

// The id that the reader gives the binary of a run of the program, or 0.
static uint32_t binary_of(struct instr_reader *reader, const struct program *program,
                          struct random *random)
{
	CLEANUP(buffer_free) struct buffer bytes = {0};
	CLEANUP(arena_free) struct arena arena = {0};
	struct instr_file file;
	read_run(reader, program, random, &bytes, &arena, &file);
	return file.parts[0].binary_id;
}

Test(instr_fast_path, knows_a_binary_at_any_address_but_not_one_that_differs_in_a_record)
{
	struct random random;
	random_seed(&random, 7);
	for (int round = 0; round < 100; round++) {
		struct instr_reader *reader =
			instr_reader_new(&(struct instr_read_options){.is_for_sum = true});
		struct program program = program_invent(&random, round ? 70 : 20000, false);
		cr_expect_not(binary_of(reader, &program, &random));
		uint32_t binary = binary_of(reader, &program, &random);
		cr_expect(binary);
		struct function *function =
			&program.functions[random_up_to(&random, program.count - 1)];
		const struct function original = *function;
		for (int change = 0; change < 3; change++) {
			function->hash += change == 0;
			function->has_address ^= change == 1;
			function->num_sites[1] ^= change == 2;
			cr_expect_neq(binary_of(reader, &program, &random), binary);
			*function = original;
			cr_expect_eq(binary_of(reader, &program, &random), binary);
		}
		free(program.functions);
		instr_reader_free(reader);
	}
}

Test(instr_fast_path, vector_code_equals_the_portable_code)
{
	enum { MOST = 700 };
	struct random random;
	random_seed(&random, 3);
	char bytes[8 * MOST + 1];
	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = (char)(random_next(&random) % 9 ? 0 : random_next(&random));
	const unaligned_u64 *counts = (const unaligned_u64 *)(bytes + 1);
	for (size_t size = 0; size <= MOST; size += 1 + size / 8) {
		uint64_t chosen[MOST] = {0}, portable[MOST] = {0}, ceiling = 0, bound = 0;
		for (uint64_t weight = 1; weight < 4; weight++) {
			bound = counts_add(chosen, counts, size, weight);
			cr_assert_eq(counts_add_portable(portable, counts, size, weight), bound);
		}
		for (size_t i = 0; i < size; i++) {
			cr_assert(chosen[i] == 6 * counts[i] && portable[i] == chosen[i] &&
			          chosen[i] <= bound);
			ceiling |= counts[i];
		}
		cr_expect(counts_ceiling(counts, size) == ceiling &&
		          counts_ceiling_portable(counts, size) == ceiling);
		struct fingerprint a = fingerprint_of(counts, 8 * size, size),
				   b = fingerprint_portable(counts, 8 * size, size);
		cr_expect(a.low == b.low && a.high == b.high);
	}
}
