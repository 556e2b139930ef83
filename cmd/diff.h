// diff.h: the diff command.
#pragma once
#include "cli/flags.h"

extern const struct command diff_command;
