#include "model/facts.h"

static const struct kind_names {
	const char *name, *title;
} names[] = {
	[KIND_UNKNOWN] = {"unknown", "unknown"}, [KIND_INSTR] = {"instr", "instrumentation"},
	[KIND_SAMPLE] = {"sample", "sample"},    [KIND_MEMPROF] = {"memprof", "MemProf"},
	[KIND_GCDA] = {"gcda", ".gcda"},         [KIND_COVERAGE] = {"coverage", "coverage"},
};

const char *profile_kind_name(enum profile_kind kind)
{
	return names[kind].name;
}

const char *profile_kind_title(enum profile_kind kind)
{
	return names[kind].title;
}
