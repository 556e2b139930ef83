#include "reader/coverage/mapping.h"

#include <criterion/criterion.h>

enum { COUNTER = 1, DIFFERENCE, SUM, EXPANSION };

struct decoded {
	struct mapping_decoder decoder;
	struct region_function function;
	struct error err;
};

static void decoded_free(struct decoded *decoded)
{
	mapping_decoder_free(&decoded->decoder);
}

#define PUT(out, ...) put_all(out, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

static void put_all(struct buffer *out, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_put_uleb(out, numbers[i]);
}

static bool decode(struct decoded *decoded, struct buffer *bytes, uint32_t num_files,
                   struct mapping_counts counts)
{
	size_t size = bytes->size;
	buffer_put_u64(bytes, 0);
	CLEANUP(memory_release) uint32_t *files = memory_zeroed(num_files, sizeof *files);
	struct mapping_record record = {.name = span_of("f"),
	                                .regions = {bytes->data, size},
	                                .files = files,
	                                .num_files = num_files};
	return mapping_decode(&decoded->decoder, &record, &counts, &decoded->function,
	                      &(struct mapping_findings){0}, &decoded->err);
}

// Evaluated naively, each would double the work, and the chain would overflow the stack.
Test(mapping, evaluates_each_expression_once_at_any_depth)
{
	const uint64_t length = 200000, counters[] = {7};
	CLEANUP(buffer_free) struct buffer bytes = {0};
	PUT(&bytes, length);
	for (uint64_t i = 1; i < length - 1; i += 2) {
		PUT(&bytes, i << 2 | SUM, (i + 1) << 2 | DIFFERENCE); // 2x - x
		PUT(&bytes, (i + 1) << 2 | DIFFERENCE, (i + 1) << 2 | DIFFERENCE);
	}
	PUT(&bytes, COUNTER, 0, 0, 0);
	PUT(&bytes, 1, DIFFERENCE, 1, 1, 0, 2);
	CLEANUP(decoded_free) struct decoded decoded = {0};
	cr_assert(decode(&decoded, &bytes, 1, (struct mapping_counts){counters, 1}));
	cr_expect_eq(decoded.function.regions->count, 7);
}

Test(mapping, refuses_expansions_past_the_depth_limit)
{
	const uint64_t counters[] = {5};
	for (uint32_t depth = EXPANSION_DEPTH_LIMIT; depth <= EXPANSION_DEPTH_LIMIT + 1; depth++) {
		CLEANUP(buffer_free) struct buffer bytes = {0};
		PUT(&bytes, 0);
		for (uint64_t part = 1; part <= depth; part++)
			PUT(&bytes, 1, part << 3 | EXPANSION, 1, 1, 0, 2);
		PUT(&bytes, 1, COUNTER, 1, 1, 0, 2);
		CLEANUP(decoded_free) struct decoded decoded = {0};
		bool ok = decode(&decoded, &bytes, depth + 1, (struct mapping_counts){counters, 1});
		cr_assert_eq(ok, depth == EXPANSION_DEPTH_LIMIT);
		if (ok)
			cr_expect_eq(decoded.function.regions->count, 5);
		else
			cr_expect_eq(decoded.err.code, ERROR_UNSUPPORTED);
	}
}

Test(mapping, refuses_lines_past_the_limit)
{
	for (uint64_t lines = REGION_LINE_LIMIT - 1; lines <= REGION_LINE_LIMIT; lines++) {
		CLEANUP(buffer_free) struct buffer bytes = {0};
		PUT(&bytes, 0, 1, COUNTER, 1, 1, lines, 2);
		CLEANUP(decoded_free) struct decoded decoded = {0};
		cr_expect_eq(decode(&decoded, &bytes, 1, (struct mapping_counts){0}),
		             lines < REGION_LINE_LIMIT);
	}
}

// c0 && c1 && ...: it has one path for each condition that can be the first false one, and one
// more.
Test(mapping, pairs_the_vectors_of_a_decision_with_many_conditions)
{
	enum { SIZE = 300, DECISION = 5 << 3, CONDITION = 6 << 3 };
	CLEANUP(buffer_free) struct buffer bytes = {0}, bitmap = {0};
	PUT(&bytes, 0, SIZE + 2, COUNTER, 1, 1, 1, 1);
	PUT(&bytes, DECISION, SIZE + 1, SIZE, 0, 1, 1, 1);
	for (uint64_t id = 1; id <= SIZE; id++)
		PUT(&bytes, CONDITION, COUNTER, COUNTER, id, id < SIZE ? id + 1 : 0, 0, 0, id, 0,
		    id + 1);
	buffer_put_repeated(&bitmap, '\xff', SIZE / 8 + 1);
	bitmap.data[0] = '\xfb'; // The third condition was never the false one.
	const uint64_t counters[] = {1};
	CLEANUP(decoded_free) struct decoded decoded = {0};
	cr_assert(decode(&decoded, &bytes, 1,
	                 (struct mapping_counts){counters, 1, buffer_span(&bitmap)}));
	cr_assert_eq(decoded.function.num_decisions, 1);
	const struct decision *decision = decoded.function.decisions;
	cr_expect_eq(decision->num_vectors, SIZE);
	cr_expect_eq(decision->num_false_vectors, SIZE - 1);
	for (size_t i = 0; i < SIZE; i++)
		cr_expect_eq(decision->conditions[i].has_pair, i != 2);
}
