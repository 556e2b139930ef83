// MemProf profiles: raw dumps, indexed sections and YAML.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const versions[] = {"0", "1", "2", "3", "4"};
	harness_set_input(data, size);
	// Without the binary, only check gets through a raw dump.
	if (!RUN("check", "--memory", INPUT) ||
	    !RUN("merge", "--memory", "--memprof-full-schema", "--memprof-version",
	         versions[size % COUNT_OF(versions)], INPUT, INPUT, "-o", FIRST))
		return 0;
	MUST("merge", FIRST, "-o", SECOND);
	RUN("show", "--memory", "--top-n=3", INPUT, "-o", SECOND);
	if (RUN("show", "--memory", INPUT, "-o", FIRST))
		RUN("merge", FIRST, "-o", SECOND);
	return 0;
}
