#include "algo/random.h"
#include "base/buffer.h"

#include <criterion/criterion.h>
#include <inttypes.h>

Test(decimal, has_the_digits_of_printf)
{
	CLEANUP(buffer_free) struct buffer got = {0}, wanted = {0};
	struct random random;
	random_seed(&random, RANDOM_DEFAULT_SEED);
	for (uint64_t i = 0; i < 10000; i++) {
		// Each half of eight digits takes every value.
		uint64_t values[] = {i, i * 10000, i * 10000 + 9999, EIGHT_DIGITS + i,
		                     random_up_to(&random, UINT64_MAX >> i % 64)};
		for (size_t k = 0; k < COUNT_OF(values); k++) {
			buffer_put_decimal(&got, values[k]);
			buffer_put_char(&got, ' ');
			buffer_printf(&wanted, "%" PRIu64 " ", values[k]);
		}
	}
	cr_expect(span_equal(buffer_span(&got), buffer_span(&wanted)));
}
