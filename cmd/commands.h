// commands.h: the commands, and those of their flags that the kinds of profile read too.
#pragma once
#include "cli/flags.h"
#include "pipeline/merge.h"
#include "report/view/view.h"

#define EXIT_GATE_MISSED 2

extern const struct command merge_command, show_command, check_command, overlap_command,
	diff_command, order_command, gcov_command, gcov_tool_command;

// merge.c

enum output_format { FORMAT_DEFAULT, FORMAT_TEXT, FORMAT_BINARY, FORMAT_EXTBINARY, FORMAT_GCC };

struct merge_args {
	const char *output, *input_files, *shard;
	word_list weighted_inputs;
	bool dump_input_file_list, append, remove_inputs, stats, equal_shares;
	int failure_mode;
	uint64_t threads;
	int format;
	uint64_t llvm; // 0, or a release that llvm_release knows.
	const char *function, *no_function, *remapping_file;
};

// check has these too.
struct input_args {
	word_list includes;
	const char *max_skipped;
	uint64_t min_inputs;
};

bool input_limits_of(const struct call *call, struct input_limits *limits, struct error *err);

extern const struct flag_group merge_flags, input_flags;

// question.c

#define DEFAULT_TOP_N 10

// They fill a struct view_question.
extern const struct flag_group question_flags;

// Says so if the view cannot answer the question.
void question_warn(const struct call *call, const struct view *view, bool has_chosen);

// show.c

enum show_format { SHOW_TEXT, SHOW_JSON, SHOW_YAML, SHOW_FOLDED, SHOW_HTML, SHOW_FORMATS };

struct show_args {
	const char *output, *function;
	int format;
	bool all_functions, counts, detailed_summary, hot_function_list, symbol_list, demangle;
	uint64_t top_n;
	uint64_t threads;
};

// For a flag's formats: the reports besides text that it affects.
enum {
	IN_JSON = 1 << SHOW_JSON,
	IN_HTML = 1 << SHOW_HTML,
	IN_TABLE = 1 << SHOW_FORMATS,
	IN_ALL = 2 * IN_TABLE - 1
};

// The idle of each of show's groups.
const char *show_beside_format(const struct call *call, const struct flag *flag);

extern const struct flag_group show_flags;

// overlap.c

struct overlap_args {
	const char *output, *function;
	uint64_t value_cutoff;
	uint64_t threads;
};

extern const struct flag_group overlap_flags;

// gcov_tool.c

struct gcov_tool_subcommand {
	const char *name, *operands, *summary;
	int bit; // It takes the command's flags whose .constant has this bit.
	size_t fewest_operands, most_operands;
	bool (*run)(struct call *call, struct error *err);
};

extern const struct gcov_tool_subcommand gcov_tool_subcommands[]; // Ends with a zeroed row.
