// Instrumentation profiles: raw, indexed and text.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	harness_set_input(data, size);
	// show has a reader of its own for indexed files.
	RUN("show", "--instr", "--top-n=3", "--detailed-summary", INPUT, "-o", FIRST);
	// From its second run on, a binary takes the fast path.
	if (!RUN("merge", "--instr", "--failure-mode=all", INPUT, INPUT, INPUT, "-o", FIRST))
		return 0;
	MUST("merge", FIRST, "-o", SECOND);
	switch (size % 5) {
	case 0:
		if (RUN("merge", "--llvm=9", "--sparse", INPUT, "-o", FIRST))
			MUST("check", FIRST);
		break;
	case 1:
		if (RUN("merge", "--raw", INPUT, INPUT, "-o", FIRST))
			RUN("merge", FIRST, "-o", SECOND);
		break;
	case 2:
		RUN("overlap", INPUT, FIRST, "-o", SECOND);
		RUN("diff", INPUT, FIRST, "-o", SECOND);
		break;
	case 3:
		RUN("show", "--all-functions", "--counts", "--ic-targets", "--memop-sizes",
		    "--show-vtables", "--temporal-profile-traces", INPUT, "-o", SECOND);
		break;
	default:
		if (RUN("merge", "--text", INPUT, "-o", FIRST))
			RUN("show", "--json", FIRST, "-o", SECOND);
	}
	return 0;
}
