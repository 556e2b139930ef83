// gcov_tool.h: the gcov-tool command, which takes the command lines of GCC's tool of that name.
#pragma once
#include "flags.h"

extern const struct command gcov_tool_command;

// Whether a program of that name is gcov-tool: also gcov-tool-12 and x86_64-linux-gnu-gcov-tool.
bool gcov_tool_is_program(const char *name);
