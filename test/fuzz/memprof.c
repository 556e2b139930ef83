// MemProf profiles: raw dumps, indexed sections and YAML.
#include "harness.h"

// It wrote most of the raw seeds. Run the fuzzer from the top of the checkout.
#define BINARY "--profiled-binary=testdata/memprof/pool"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const versions[] = {"0", "1", "2", "3", "4"};
	harness_set_input(data, size);
	if (!RUN("check", "--memory", INPUT) ||
	    !RUN("merge", "--memory", BINARY, "--memprof-full-schema", "--memprof-version",
	         versions[size % COUNT_OF(versions)], INPUT, INPUT, "-o", FIRST))
		return 0;
	MUST("merge", FIRST, "-o", SECOND);
	RUN("show", "--memory", BINARY, "--top-n=3", INPUT, "-o", SECOND);
	if (RUN("show", "--memory", BINARY, INPUT, "-o", FIRST))
		RUN("merge", FIRST, "-o", SECOND);
	return 0;
}
