#include "shells.h"

// Bash splits --flag=value into three words. An empty reply lets it complete file names.
static const char completer[] =
	"_proftool() {\n"
	"\tlocal word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}\n"
	"\tlocal path=proftool children flags choices i\n"
	"\t[[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
	"\t[[ $word != = ]] || word=\n"
	"\t_proftool_syntax\n"
	"\tfor ((i = 1; i < COMP_CWORD; i++)); do\n"
	"\t\t[[ $children ]] || break\n"
	"\t\tpath+=\" ${COMP_WORDS[i]}\"\n"
	"\t\t_proftool_syntax\n"
	"\tdone\n"
	"\t[[ $word != -* ]] || children=$flags\n"
	"\tCOMPREPLY=($(compgen -W \"${choices:-$children}\" -- \"$word\"))\n"
	"}\n\n"
	"complete -o default -F _proftool proftool\n";

static void put_case(const struct syntax *syntax, struct buffer *out)
{
	const struct syntax_flag *flags = syntax->flags.items;
	buffer_printf(out, "\t'%s')\n\t\tchildren='", syntax->path);
	for (size_t i = 0; i < syntax->children.count; i++)
		buffer_printf(out, " %s", syntax->children.items[i].name);
	buffer_put_string(out, "'\n\t\tflags='");
	for (size_t i = 0; i < syntax->flags.count; i++)
		buffer_printf(out, " %s%s", syntax_dashes(&flags[i]), flags[i].name);
	buffer_put_string(out, "'\n");
	for (size_t i = 0; i < syntax->flags.count; i++)
		if (flags[i].value == VALUE_IS_CHOICE)
			buffer_printf(out, "\t\t[[ $flag != %s%s ]] || choices='%s'\n",
			              syntax_dashes(&flags[i]), flags[i].name, flags[i].choices);
	buffer_put_string(out, "\t\t;;\n");
}

void bash_put_script(const struct syntax *program, struct buffer *out)
{
	buffer_put_string(out, "# Completion for proftool, made from its flag tables.\n\n"
	                       "_proftool_syntax() {\n"
	                       "\tchildren= flags= choices=\n"
	                       "\tcase $path in\n");
	syntax_walk(program, put_case, out);
	buffer_printf(out, "\tesac\n}\n\n%s", completer);
}
