// gcov_tool.h: the gcov-tool command, which takes the command lines of GCC's tool of that name.
#pragma once
#include "gcov_tool_flags.h"

extern const struct command gcov_tool_command;

struct gcov_tool_subcommand {
	const char *name, *operands, *summary;
	enum gcov_tool_action action;
	size_t fewest_operands, most_operands;
	bool (*run)(struct call *call, const struct gcov_tool_args *args, struct error *err);
};

// NULL past the last one.
const struct gcov_tool_subcommand *gcov_tool_subcommand_at(size_t index);

// Whether a program of that name is gcov-tool: also gcov-tool-12 and x86_64-linux-gnu-gcov-tool.
bool gcov_tool_is_program(const char *name);
