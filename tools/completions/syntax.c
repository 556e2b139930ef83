#include "syntax.h"

#include "cli/cli.h"
#include "commands.h"

static struct syntax *add_child(struct syntax *parent, const char *name, const char *summary,
                                struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer path = {0};
	buffer_printf(&path, "%s %s", parent->path, name);
	struct syntax *child = vector_push(&parent->children);
	*child = (struct syntax){name, summary, arena_copy_span(arena, buffer_span(&path)).data};
	return child;
}

static void add_spellings(struct syntax *syntax, struct syntax_flag flag, const char *alias)
{
	*vector_push(&syntax->flags) = flag;
	flag.name = alias;
	if (alias)
		*vector_push(&syntax->flags) = flag;
}

static enum syntax_value value_of(const struct flag *flag)
{
	switch (flag->type) {
	case FLAG_BOOL:
	case FLAG_WORD:
	case FLAG_NUMBER_OR_BARE:
		return VALUE_IS_ABSENT;
	case FLAG_CHOICE:
		return VALUE_IS_CHOICE;
	case FLAG_PATH:
	case FLAG_LIST:
		return VALUE_IS_PATH;
	default:
		return VALUE_IS_FREE;
	}
}

// With a mask, only the flags whose .constant has one of its bits.
static void add_group(struct syntax *syntax, const struct flag_group *group, int mask,
                      struct arena *arena)
{
	for (const struct flag *flag = group->flags; flag->name; flag++) {
		if (mask && !(flag->constant & mask))
			continue;
		CLEANUP(buffer_free) struct buffer choices = {0};
		for (const char *const *choice = flag->choices; choice && *choice; choice++)
			buffer_printf(&choices, "%s%s", choices.size ? " " : "", *choice);
		const struct syntax_flag row = {flag->name, flag->help, flag->value, value_of(flag),
		                                arena_copy_span(arena, buffer_span(&choices)).data};
		add_spellings(syntax, row, flag->alias);
	}
}

static void add_command(struct syntax *parent, const struct command *command, struct arena *arena)
{
	const char *space = strchr(command->name, ' ');
	struct syntax *syntax =
		add_child(parent, space ? space + 1 : command->name, command->summary, arena);
	if (command->subcommands) {
		for (const struct command *const *sub = command->subcommands; *sub; sub++)
			add_command(syntax, *sub, arena);
		return;
	}
	if (command == &gcov_tool_command) {
		for (const struct gcov_tool_subcommand *sub = gcov_tool_subcommands; sub->name;
		     sub++) {
			struct syntax *child = add_child(syntax, sub->name, sub->summary, arena);
			add_group(child, command->groups[0], sub->bit, arena);
			add_spellings(child, (struct syntax_flag){"help", "list the flags"}, NULL);
		}
		return;
	}
	for (const struct flag_group *const *group = command->groups; *group; group++)
		add_group(syntax, *group, 0, arena);
	add_group(syntax, &help_flags, 0, arena);
}

void syntax_of_program(struct syntax *program, struct arena *arena)
{
	*program = (struct syntax){.name = "proftool", .path = "proftool"};
	add_spellings(program, (struct syntax_flag){"help", "list the commands"}, NULL);
	add_spellings(program, (struct syntax_flag){"version", "print the version"}, NULL);
	for (const struct command *const *command = commands; *command; command++)
		add_command(program, *command, arena);
}

void syntax_free(struct syntax *syntax)
{
	for (size_t i = 0; i < syntax->children.count; i++)
		syntax_free(&syntax->children.items[i]);
	vector_free(&syntax->children);
	vector_free(&syntax->flags);
}

void syntax_walk(const struct syntax *syntax,
                 void (*visit)(const struct syntax *syntax, struct buffer *out), struct buffer *out)
{
	visit(syntax, out);
	for (size_t i = 0; i < syntax->children.count; i++)
		syntax_walk(&syntax->children.items[i], visit, out);
}
