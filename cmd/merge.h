// merge.h: the merge command, and the flags of it that several kinds share.
#pragma once
#include "cli/flags.h"
#include "pipeline/merge.h"

enum output_format { FORMAT_DEFAULT, FORMAT_TEXT, FORMAT_BINARY, FORMAT_EXTBINARY, FORMAT_GCC };

struct merge_args {
	const char *output, *input_files, *shard;
	word_list weighted_inputs;
	bool dump_input_file_list, append, remove_inputs;
	int failure_mode;
	uint64_t threads;
	int format;
	uint64_t llvm; // 0, or a release that llvm_release knows.
	const char *function, *no_function, *remapping_file;
};

// check has these too.
struct input_args {
	word_list includes;
	const char *max_skipped;
	uint64_t min_inputs;
};

bool input_limits_of(const struct call *call, struct input_limits *limits, struct error *err);

extern const struct flag_group merge_flags, input_flags;
extern const struct command merge_command;
