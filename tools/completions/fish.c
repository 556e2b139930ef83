#include "shells.h"

static const char conditions[] = "function __proftool_words\n"
				 "\tstring join ' ' -- proftool (commandline -opc)[2..]\n"
				 "end\n\n"
				 "function __proftool_at\n"
				 "\ttest (__proftool_words) = \"$argv\"\n"
				 "end\n\n"
				 "function __proftool_within\n"
				 "\tstring match -q -- \"$argv *\" (__proftool_words)' '\n"
				 "end\n\n";

static void put_start(struct buffer *out, const struct syntax *syntax, const char *description)
{
	buffer_printf(out, "complete -c proftool -n '__proftool_%s %s' -d '",
	              syntax->children.count ? "at" : "within", syntax->path);
	for (const char *c = description; *c; c++)
		buffer_printf(out, "%s%c", strchr("'\\", *c) ? "\\" : "", *c);
	buffer_put_char(out, '\'');
}

static void put_lines(const struct syntax *syntax, struct buffer *out)
{
	static const char *const values[] = {[VALUE_IS_ABSENT] = "",
	                                     [VALUE_IS_FREE] = " -x",
	                                     [VALUE_IS_PATH] = " -r",
	                                     [VALUE_IS_CHOICE] = " -x"};
	for (size_t i = 0; i < syntax->children.count; i++) {
		put_start(out, syntax, syntax->children.items[i].summary);
		buffer_printf(out, " -f -a %s\n", syntax->children.items[i].name);
	}
	for (size_t i = 0; i < syntax->flags.count; i++) {
		const struct syntax_flag *flag = &syntax->flags.items[i];
		put_start(out, syntax, flag->help);
		buffer_printf(out, " -%c %s%s", flag->name[1] ? 'l' : 's', flag->name,
		              values[flag->value]);
		if (flag->value == VALUE_IS_CHOICE)
			buffer_printf(out, " -a '%s'", flag->choices);
		buffer_put_char(out, '\n');
	}
}

void fish_put_script(const struct syntax *program, struct buffer *out)
{
	buffer_printf(out, "# Completion for proftool, made from its flag tables.\n\n%s",
	              conditions);
	syntax_walk(program, put_lines, out);
}
