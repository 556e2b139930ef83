// commands.c: the command table, in the order of --help.
#include "commands.h"
#include "cli/flags.h"
#include "cov/cov.h"
#include "gcov_tool.h"

const struct command *const commands[] = {
	&merge_command,   &show_command,      &check_command,
	&overlap_command, &diff_command,      &order_command,
	&cov_command,     &gcov_tool_command, NULL,
};
