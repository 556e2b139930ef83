// order.h: the order command.
#pragma once
#include "cli/flags.h"

extern const struct command order_command;
