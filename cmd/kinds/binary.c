#include "kinds/kind.h"

#define FIELD(name) offsetof(struct binary_source, name)

static const char *unless_debug_info_is_sought(const struct call *call)
{
	return binary_of(call)->path || call_has(call, "correlate") ? NULL
	                                                            : "without --binary=FILE";
}

static const struct flag flags[] = {
	{"binary", NULL, FLAG_PATH, FIELD(path), "FILE",
         "the program or library, with its debug info", .is_single = true},
	{"profiled-binary", NULL, FLAG_PATH, FIELD(path), "FILE", "the same as --binary=FILE"},
	{"debug-file-directory", NULL, FLAG_LIST, FIELD(debug_folders), "FOLDER",
         "look for debug files in FOLDER/.build-id",
         .only_for = FOR_INSTR | FOR_SAMPLE | FOR_MEMPROF, .idle = unless_debug_info_is_sought},
	{0},
};

const struct flag_group binary_flags = {
	.title = "Recordings of perf, and raw MemProf dumps",
	.flags = flags,
	.size = sizeof(struct binary_source),
	.only_for = FOR_SAMPLE | FOR_MEMPROF,
};

const struct binary_source *binary_of(const struct call *call)
{
	return call_args(call, &binary_flags);
}
