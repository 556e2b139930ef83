// order.h: the order command.
#pragma once
#include "flags.h"

extern const struct command order_command;
