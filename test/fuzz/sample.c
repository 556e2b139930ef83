// Sample profiles: text, binary, extensible and GCC's.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	harness_set_input(data, size);
	if (!RUN("merge", "--sample", "--extbinary", INPUT, INPUT, "-o", FIRST))
		return 0;
	MUST("merge", "--sample", FIRST, "-o", SECOND);
	switch (size % 6) {
	case 0:
		if (RUN("merge", "--sample", "--binary", INPUT, "-o", FIRST))
			MUST("check", FIRST);
		break;
	case 1:
		if (RUN("merge", "--sample", "--gcc", INPUT, "-o", FIRST))
			MUST("check", FIRST);
		break;
	case 2:
		if (RUN("merge", "--sample", "--extbinary", "--compress-all-sections", "--use-md5",
		        INPUT, "-o", FIRST))
			MUST("check", FIRST);
		break;
	case 3:
		RUN("overlap", "--sample", INPUT, FIRST, "-o", SECOND);
		RUN("diff", "--sample", INPUT, FIRST, "-o", SECOND);
		break;
	case 4:
		RUN("show", "--sample", "--hot-func-list", "--detailed-summary", INPUT, "-o",
		    SECOND);
		RUN("show", "--sample", "--json", INPUT, "-o", SECOND);
		break;
	default:
		if (RUN("merge", "--sample", "--text", "--convert-sample-profile-layout=nest",
		        INPUT, "-o", FIRST))
			RUN("check", FIRST);
	}
	return 0;
}
