// help.h: --help and --version, made from the command and flag tables.
#pragma once
#include "base/buffer.h"
#include "cli/flags.h"

enum help_request { HELP_NONE, HELP_BRIEF, HELP_ALL, HELP_VERSION };

struct help_args {
	int request;
};

extern const struct flag_group help_flags;

// command is NULL for the tool as a whole.
bool help_print(const struct command *command, enum help_request request, struct error *err);
