#include "cli/cli.h"

#include "format/llvm_release.h"
#include "io/output.h"

#define HELP_COLUMN 28
#define FIELD(name) offsetof(struct help_args, name)

static const struct flag flags[] = {
	{"help", "h", FLAG_WORD, FIELD(request), NULL, "list the common flags",
         .constant = HELP_BRIEF},
	{"help-all", "help-hidden", FLAG_WORD, FIELD(request), NULL, "list every flag",
         .constant = HELP_ALL},
	{"version", NULL, FLAG_WORD, FIELD(request), NULL, "print the version",
         .constant = HELP_VERSION},
	{0},
};

const struct flag_group help_flags = {
	.title = "Help", .flags = flags, .size = sizeof(struct help_args)};

static void put_flag(struct buffer *out, const struct flag *flag)
{
	size_t start = out->size;
	buffer_put_string(out, "  ");
	if (flag->alias)
		buffer_printf(out, flag->alias[1] ? "--%s, " : "-%s, ", flag->alias);
	buffer_printf(out, "--%s", flag->name);
	if (flag->value)
		buffer_printf(out, flag->type == FLAG_NUMBER_OR_BARE ? "[=%s]" : "=%s",
		              flag->value);
	if (out->size - start >= HELP_COLUMN - 1) {
		buffer_put_char(out, '\n');
		start = out->size;
	}
	buffer_put_repeated(out, ' ', HELP_COLUMN - (out->size - start));
	buffer_printf(out, "%s\n", flag->help);
}

static void put_group(struct buffer *out, const struct flag_group *group, bool all)
{
	if (all && group->flags->name)
		buffer_printf(out, "%s:\n", group->title);
	for (const struct flag *flag = group->flags; flag->name; flag++)
		if (all || flag->brief)
			put_flag(out, flag);
	if (all && group->flags->name)
		buffer_put_char(out, '\n');
}

static void put_command(struct buffer *out, const struct command *command, bool all)
{
	buffer_printf(out, "proftool %s: %s\nUsage: proftool %s [FLAGS] %s\n\n", command->name,
	              command->summary, command->name, command->operands);
	for (const struct command *const *sub = command->subcommands; sub && *sub; sub++)
		buffer_printf(out, "  %-12s%s\n%s", (*sub)->name, (*sub)->summary,
		              sub[1] ? "" : "\n");
	for (const struct flag_group *const *group = command->groups; group && *group; group++)
		put_group(out, *group, all);
	if (all && !command->parses_own_flags)
		put_group(out, &help_flags, all);
	buffer_printf(out, "%sExamples:\n%s\n", all ? "" : "\n", command->examples);
	buffer_printf(out, "%s`man proftool-%.*s` has the details.\n",
	              all ? "" : "--help-all lists every flag. ", (int)strcspn(command->name, " "),
	              command->name);
}

static void put_tool(struct buffer *out)
{
	buffer_put_string(
		out,
		"proftool merges and inspects compiler profiles: PGO, coverage, AutoFDO, MemProf\n"
		"and GCC's .gcda. It takes the command lines of llvm-profdata, llvm-cov,\n"
		"gcov and gcov-tool.\n\n"
		"Usage: proftool COMMAND [FLAGS] FILES...\n\n");
	for (const struct command *const *command = commands; *command; command++)
		buffer_printf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
	buffer_put_string(out, "\nExamples:\n"
	                       "  proftool merge *.profraw -o app.profdata\n"
	                       "  proftool show --top-n app.profdata\n"
	                       "  proftool cov report build/ runs/ --html=pages\n\n"
	                       "`proftool COMMAND --help` lists a command's flags.\n");
}

bool help_print(const struct command *command, enum help_request request, struct error *err)
{
	CLEANUP(output_discard) struct output out = {0};
	if (!output_open(&out, "-", err))
		return false;
	if (request == HELP_VERSION)
		buffer_printf(&out.pending,
		              "proftool %s\nReads and writes the profiles of LLVM %d to %d.\n",
		              PROFTOOL_VERSION_STRING, LLVM_OLDEST, LLVM_NEWEST);
	else if (command)
		put_command(&out.pending, command, request == HELP_ALL);
	else
		put_tool(&out.pending);
	return output_commit(&out, err);
}
