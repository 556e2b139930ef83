// diff.h: the diff command.
#pragma once
#include "flags.h"

extern const struct command diff_command;
