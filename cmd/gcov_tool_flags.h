// gcov_tool_flags.h: gcov-tool's flags. They follow GNU's rules, so that letters group (-fo), and
// a letter's meaning depends on the subcommand.
#pragma once
#include "base/buffer.h"
#include "cli/flags.h"
#include "merge/gcda/gcda.h"
#include "report/gcda/gcda.h"

// Bits, so that a flag can belong to several.
enum gcov_tool_action {
	GCOV_TOOL_MERGE = 1,
	GCOV_TOOL_MERGE_STREAM = 2,
	GCOV_TOOL_REWRITE = 4,
	GCOV_TOOL_OVERLAP = 8,
};

struct gcov_tool_args {
	word_list operands;
	bool help, verbose;
	const char *output; // NULL if not given.
	uint64_t weights[2];
	bool scales, normalizes;
	struct gcda_scale scale;
	uint64_t normal_max;
	struct gcda_overlap_options overlap;
};

// A flag either sets a bool, or has a value that it parses.
struct gcov_tool_flag {
	unsigned actions;
	char letter; // 0 if it has none.
	const char *name, *help;
	const char *value, *wanted;
	bool (*parse)(const char *text, struct gcov_tool_args *args);
	size_t field;
};

// NULL past the last one.
const struct gcov_tool_flag *gcov_tool_flag_at(size_t index);

// words starts with the subcommand. Free the operands after a failure too.
bool gcov_tool_parse(enum gcov_tool_action action, const word_list *words,
                     struct gcov_tool_args *args, struct error *err);

// A line for each flag.
void gcov_tool_put_flags(enum gcov_tool_action action, struct buffer *out);
