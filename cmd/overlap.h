// overlap.h: the overlap command, and the flags of it that several kinds share.
#pragma once
#include "cli/flags.h"

struct overlap_args {
	const char *output, *function;
	uint64_t value_cutoff;
	uint64_t threads;
};

extern const struct flag_group overlap_flags;
extern const struct command overlap_command;
