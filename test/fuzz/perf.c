// Recordings of perf.
#include "harness.h"

// The seeds are of these. Run the fuzzer from the top of the checkout.
static const char *const binaries[] = {"--binary=testdata/perf/spin",
                                       "--binary=testdata/perf/libmix.so",
                                       "--binary=testdata/perf/spin-gcc"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	harness_set_input(data, size);
	if (size < 8 || memcmp(data, "PERFILE2", 8) != 0 || !RUN("check", INPUT))
		return 0;
	for (size_t i = 0; i < COUNT_OF(binaries); i++)
		if (RUN("merge", binaries[i], INPUT, "-o", FIRST))
			MUST("merge", "--gcc", FIRST, "-o", SECOND);
	return 0;
}
