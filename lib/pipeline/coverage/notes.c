#include "pipeline/coverage/internal.h"

bool build_add_notes(struct build *build, struct coverage_sum *from_gcc,
                     struct coverage_sum *from_clang, struct error *err)
{
	(void)from_gcc, (void)from_clang;
	return !(build->found[FOUND_NOTES].count + build->found[FOUND_COUNTS].count) ||
	       error_set(err, ERROR_UNSUPPORTED, "this build cannot read .gcno files");
}
