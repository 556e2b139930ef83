// check.h: the check command, which says of each file whether a merge could read it.
#pragma once
#include "cli/flags.h"

extern const struct command check_command;
