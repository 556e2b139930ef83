// gcov_tool.h: the gcov-tool command, which takes the command lines of GCC's tool of that name.
#pragma once
#include "cli/flags.h"

extern const struct command gcov_tool_command;

struct gcov_tool_subcommand {
	const char *name, *operands, *summary;
	int bit; // It takes the command's flags whose .constant has this bit.
	size_t fewest_operands, most_operands;
	bool (*run)(struct call *call, struct error *err);
};

extern const struct gcov_tool_subcommand gcov_tool_subcommands[]; // Ends with a zeroed row.
