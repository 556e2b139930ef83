// show.h: the show command, and the flags of it that several kinds share.
#pragma once
#include "cli/flags.h"

enum show_format { SHOW_TEXT, SHOW_JSON, SHOW_YAML, SHOW_FOLDED, SHOW_HTML, SHOW_FORMATS };

struct show_args {
	const char *output, *function;
	int format;
	bool all_functions, counts, detailed_summary, hot_function_list, symbol_list, demangle;
	uint64_t top_n;
	uint64_t threads;
};

extern const struct flag_group show_flags;
extern const struct command show_command;
