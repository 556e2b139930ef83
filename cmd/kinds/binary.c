#include "kinds/kind.h"

#include "format/encoding.h"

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

static bool may_be_recording(const struct merge_source *file)
{
	if (file->opened)
		return detect_encoding(file->opened->bytes) == ENCODING_PERF;
	CLEANUP(input_close) struct input in = {0};
	return os_type_of(file->path) != OS_REGULAR || // A pipe can be read only once.
	       !input_open(&in, file->path, &(struct error){0}) ||
	       detect_encoding(in.bytes) == ENCODING_PERF;
}

void binary_warn_if_idle(const struct call *call, const struct sources *sources)
{
	if (call->kind != KIND_SAMPLE || !binary_of(call)->path)
		return;
	for (size_t i = 0; i < sources->files.count; i++)
		if (may_be_recording(&sources->files.items[i]))
			return;
	context_warn(&call->context, WARNING_GENERAL, NULL,
	             "--binary=FILE has no effect, as no input is a recording of perf");
}
