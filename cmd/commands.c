// commands.c: the command table, in the order of --help.
#include "commands.h"
#include "cov/cov.h"

const struct command *const commands[] = {
	&merge_command, &show_command, &check_command, &overlap_command,   &diff_command,
	&order_command, &cov_command,  &gcov_command,  &gcov_tool_command, NULL,
};
