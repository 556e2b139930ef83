// Objects of every format, with LLVM's coverage mapping. Run it from the checkout's root.
#include "harness.h"

#include "object/object.h"

#define COUNTS "-instr-profile=testdata/mapping/profiles/all.profdata"
#define SOURCES "-path-equivalence=/proj,testdata/mapping"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	harness_set_input(data, size);
	if (!object_format_of((struct span){(const char *)data, size}) || !RUN("check", INPUT))
		return 0;
	switch (data[size - 1] % 4) {
	case 0:
		RUN("cov show", INPUT, COUNTS, SOURCES, "-show-expansions", "-show-branches=count",
		    "-show-mcdc", "-show-line-counts-or-regions", "-use-color");
		break;
	case 1:
		RUN("cov export", INPUT, COUNTS);
		break;
	case 2:
		RUN("cov export", INPUT, COUNTS, "-format=lcov");
		break;
	default:
		RUN("cov report", INPUT, "-object", INPUT, COUNTS, "-show-mcdc-summary");
	}
	return 0;
}
