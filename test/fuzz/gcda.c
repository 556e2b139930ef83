// GCC's .gcda files.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	harness_set_input(data, size);
	if (!RUN("merge", "--gcda", INPUT, INPUT, "-o", FIRST))
		return 0;
	MUST("merge", "--gcda", FIRST, "-o", SECOND);
	RUN("merge", "--gcda", FIRST, INPUT, "-o", SECOND);
	RUN("show", "--gcda", "--all-functions", "--counts", "--top-n=3", INPUT, "-o", SECOND);
	RUN("overlap", "--gcda", INPUT, FIRST, "-o", SECOND);
	return 0;
}
