// gcov.c: the gcov command, which takes the command lines of GCC's gcov and of `llvm-cov gcov`.
#include "commands.h"

#include "cli/cli.h"
#include "pipeline/gcov/gcov.h"
#include <inttypes.h>

#define FIELD(name) offsetof(struct gcov_options, name)
#define NEWEST_GCC 16
#define FIRST_GCC_WITH_JSON_VERSION 14

static const struct flag flags[] = {
	{"all-blocks", "a", FLAG_BOOL, FIELD(details.all_blocks), NULL, "list each basic block"},
	{"branch-probabilities", "b", FLAG_BOOL, FIELD(details.branches), NULL,
         "list branches, calls and functions"},
	{"branch-counts", "c", FLAG_BOOL, FIELD(details.branch_counts), NULL,
         "give their counts, not their shares"},
	{"unconditional-branches", "u", FLAG_BOOL, FIELD(details.unconditional), NULL,
         "list the other arcs too"},
	{"conditions", "g", FLAG_BOOL, FIELD(details.conditions), NULL,
         "list the outcomes of conditions (MC/DC)"},
	{"function-summaries", "f", FLAG_BOOL, FIELD(function_summaries), NULL,
         "print a summary of each function"},
	{"demangled-names", "m", FLAG_BOOL, FIELD(details.demangles), NULL,
         "make C++ names readable"},
	{"human-readable", "H", FLAG_BOOL, FIELD(details.shortens_counts), NULL,
         "write 12345 as 12.3k"},
	{"use-colors", "k", FLAG_BOOL, FIELD(details.colours), NULL, "colour what did not run"},
	{"use-hotness-colors", "q", FLAG_BOOL, FIELD(details.hotness), NULL,
         "colour the hottest lines"},
	{"verbose", "w", FLAG_BOOL, FIELD(details.block_ids), NULL, "add the numbers of blocks"},
	{"json-format", "j", FLAG_BOOL, FIELD(json), NULL, "write JSON, for each object"},
	{"intermediate-format", "i", FLAG_BOOL, FIELD(intermediate), NULL,
         "the same; text for GCC 8 and before, and for clang"},
	{"stdout", "t", FLAG_BOOL, FIELD(to_standard_output), NULL,
         "print the listings or JSON, and write no file"},
	{"no-output", "n", FLAG_BOOL, FIELD(no_output), NULL, "print only the summaries"},
	{"display-progress", "d", FLAG_BOOL, FIELD(progress), NULL, "print a line for each object"},
	{"object-directory", "o", FLAG_PATH, FIELD(object_place), "PATH",
         "the folder with the .gcno files, or one object"},
	{"object-file", NULL, FLAG_PATH, FIELD(object_place), "PATH", "the same"},
	{"source-prefix", "s", FLAG_PATH, FIELD(source_prefix), "FOLDER",
         "take this off the names of sources"},
	{"relative-only", "r", FLAG_BOOL, FIELD(relative_only), NULL,
         "leave out sources with absolute names"},
	{"long-file-names", "l", FLAG_BOOL, FIELD(long_names), NULL,
         "name a listing after the operand too"},
	{"preserve-paths", "p", FLAG_BOOL, FIELD(preserves_paths), NULL,
         "... after the source's whole path"},
	{"hash-filenames", "x", FLAG_BOOL, FIELD(hashes_names), NULL,
         "... after a hash of that path"},
	{0},
};

static const struct flag_group gcov_flags = {
	.title = "Flags", .flags = flags, .size = sizeof(struct gcov_options)};

static const struct flag gnu_help_flags[] = {
	{"help", "h"}, {"help-all"}, {"help-hidden"}, {"version", "v"}, {0}};

// Callers choose their flags by the last number. gcovr asks for JSON when it sees the second line,
// and then refuses that of older releases; so only a link's name can promise it.
static bool print_version(const struct call *call, struct error *err)
{
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return false;
	uint64_t release = call->link_release;
	buffer_printf(&out.pending, "gcov (proftool " PROFTOOL_VERSION_STRING ") %" PRIu64 ".1.0\n",
	              release ? release : NEWEST_GCC);
	if (release >= FIRST_GCC_WITH_JSON_VERSION)
		buffer_put_string(&out.pending, "JSON format version: 2\n");
	return output_commit(&out, err);
}

static int run(struct call *call, struct error *err)
{
	CLEANUP(vector_free) word_list words = {0};
	*vector_push(&words) = call->command->name;
	for (size_t i = 0; i < call->operands.count; i++)
		*vector_push(&words) = call->operands.items[i];
	call->operands.count = 0;
	if (!call_parse_gnu(call, &words, 0, gnu_help_flags, err))
		return 1;
	const struct help_args *help = call_args(call, &help_flags);
	if (help->request == HELP_VERSION)
		return !print_version(call, err);
	if (help->request)
		return !help_print(&gcov_command, HELP_ALL, err);
	if (!call->operands.count)
		return !error_set(
			err, ERROR_USAGE,
			"name a source, an object or a .gcda file; see `proftool gcov --help`");
	const struct gcov_options *options = call_args(call, &gcov_flags);
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return 1;
	if (!options->details.colours && !options->details.hotness)
		output_guard_terminal(&out);
	call_start_threads(call, 0);
	bool ok = gcov_run(options, &call->operands, &call->context, &out);
	return !(output_commit(&out, err) && ok);
}

const struct command gcov_command = {
	.name = "gcov",
	.summary = "list the counts of GCC's --coverage, with gcov's flags",
	.operands = "SOURCE|OBJECT...",
	.examples = "  proftool gcov -b -o build/ src/main.c\n"
		    "  proftool gcov -jtb build/*.gcda\n",
	.groups = (const struct flag_group *const[]){&gcov_flags, NULL},
	.run = run,
	.parses_own_flags = true,
};
