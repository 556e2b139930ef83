#include "algo/counts.h"
#include "hash/fingerprint.h"
#include "instr_programs.h"
#include "pipeline/instr/instr.h"
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_INPUTS 40

struct inputs {
	struct buffer files[MOST_INPUTS];
	uint64_t weights[MOST_INPUTS];
	char paths[MOST_INPUTS][8];
	size_t count;
};

static void note_warning(void *log, enum warning_sort sort, const char *path, const char *text)
{
	buffer_printf(log, "%d %s %s\n", sort, path ? path : "", text);
}

// The warnings, then the indexed file.
static struct buffer merged(const struct inputs *inputs, struct instr_job_options options,
                            uint64_t threads)
{
	struct buffer result = {0};
	struct context context = {
		.pool = pool_new(threads), .listen = note_warning, .listener = &result};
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
	struct job *job = instr_job_new(&options, &context, &err);
	struct output out;
	output_to_memory(&out);
	cr_assert(job_add(job, sources, inputs->count, &(struct merge_tally){0}, &err), "%s",
	          buffer_string(&result));
	cr_assert(job->type->finish(job, &err) && job->type->write(job, &out, &err));
	buffer_put_span(&result, buffer_span(&out.pending));
	output_discard(&out);
	job_release(&job);
	pool_free(context.pool);
	return result;
}

static void invent_inputs(struct inputs *inputs, uint32_t seed, size_t functions, size_t count)
{
	struct random random;
	random_seed(&random, seed);
	struct program programs[4];
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		programs[i] = program_invent(&random,
		                             1 + functions / 2 + random_up_to(&random, functions),
		                             seed % 3 == 0);
	*inputs = (struct inputs){.count = count};
	for (size_t i = 0; i < count; i++) {
		// Every fourth seed ends in overflow, and some others come near it.
		bool is_large = seed % 2 == 0 && i > count / 2;
		do
			program_run(&programs[random_up_to(&random, 3)], &random,
			            is_large ? UINT64_C(1) << (seed % 4 ? 54 : 56) : 1000,
			            &inputs->files[i]);
		while (!random_up_to(&random, 4));
		inputs->weights[i] = random_up_to(&random, 2)
		                             ? 1
		                             : 1 + random_up_to(&random, seed % 4 ? 5 : 200);
		snprintf(inputs->paths[i], sizeof inputs->paths[i], "%zu", i);
	}
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		free(programs[i].functions);
}

// True if the merge overflowed.
static bool expect_equal_paths(uint32_t seed, size_t functions, size_t count)
{
	struct inputs inputs;
	invent_inputs(&inputs, seed, functions, count);
	struct instr_job_options options = {
		INSTR_JOB_DEFAULTS, .release = seed % 5 ? NULL : llvm_release(15 + seed % 9)};
	struct buffer fast = merged(&inputs, options, 1), threaded = merged(&inputs, options, 4);
	options.plain_path_only = true;
	struct buffer plain = merged(&inputs, options, 1);
	cr_expect(span_equal(buffer_span(&fast), buffer_span(&plain)), "seed %u", seed);
	cr_expect(span_equal(buffer_span(&threaded), buffer_span(&plain)), "seed %u, with threads",
	          seed);
	bool overflowed = span_contains(buffer_span(&plain), span_of("counter overflow"));
	buffer_free(&fast);
	buffer_free(&threaded);
	buffer_free(&plain);
	for (size_t i = 0; i < count; i++)
		buffer_free(&inputs.files[i]);
	return overflowed;
}

Test(instr_fast_path, gives_the_bytes_and_warnings_of_the_plain_path)
{
	int overflows = 0;
	for (uint32_t seed = 1; seed <= 80; seed++)
		overflows += expect_equal_paths(seed, 30, MOST_INPUTS);
	cr_expect_geq(overflows, 10);
}

Test(instr_fast_path, does_so_when_one_file_is_split_among_threads)
{
	expect_equal_paths(1, 14000, 10);
	expect_equal_paths(12, 9000, 10);
}

// The layout that the reader finds for a run of the program, or NULL.
static const struct instr_layout *layout_of(struct instr_reader *reader,
                                            const struct program *program, struct random *random)
{
	CLEANUP(buffer_free) struct buffer bytes = {0};
	CLEANUP(arena_free) struct arena arena = {0};
	struct error err = {0};
	struct input in;
	struct instr_file file;
	program_run(program, random, 1000, &bytes);
	cr_assert(input_from_memory(&in, "run", buffer_span(&bytes), &err));
	cr_assert(instr_read(reader, &in, &arena, &file, &err), "%s", err.cause);
	return file.parts[0].run ? file.parts[0].run->layout : NULL;
}

Test(instr_fast_path, knows_a_binary_at_any_address_but_not_one_that_differs_in_a_record)
{
	struct random random;
	random_seed(&random, 7);
	for (int round = 0; round < 100; round++) {
		struct instr_reader *reader =
			instr_reader_new(&(struct instr_read_options){.finds_runs = true});
		struct program program = program_invent(&random, round ? 70 : 20000, false);
		cr_expect_null(layout_of(reader, &program, &random));
		const struct instr_layout *layout = layout_of(reader, &program, &random);
		cr_expect_not_null(layout);
		struct function *function =
			&program.functions[random_up_to(&random, program.count - 1)];
		const struct function original = *function;
		for (int change = 0; change < 3; change++) {
			function->hash += change == 0;
			function->has_address ^= change == 1;
			function->num_sites[1] ^= change == 2;
			cr_expect_neq(layout_of(reader, &program, &random), layout);
			*function = original;
			cr_expect_eq(layout_of(reader, &program, &random), layout);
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
		uint64_t chosen[MOST] = {0}, portable[MOST] = {0}, ceiling = 0;
		for (uint64_t weight = 1; weight < 4; weight++) {
			counts_add(chosen, counts, size, weight);
			counts_add_portable(portable, counts, size, weight);
		}
		for (size_t i = 0; i < size; i++) {
			cr_assert(chosen[i] == 6 * counts[i] && portable[i] == chosen[i]);
			ceiling |= counts[i];
		}
		cr_expect(counts_ceiling(counts, size) == ceiling &&
		          counts_ceiling_portable(counts, size) == ceiling);
		struct fingerprint a = fingerprint_of(counts, 8 * size, size),
				   b = fingerprint_portable(counts, 8 * size, size);
		cr_expect(a.low == b.low && a.high == b.high);
	}
}
