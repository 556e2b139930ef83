#include "shells.h"

// For the inside of a specification in single quotes.
static void put_escaped(struct buffer *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			buffer_put_string(out, "'\\''");
		else
			buffer_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
	}
}

static void put_function_name(struct buffer *out, const struct syntax *syntax)
{
	buffer_put_char(out, '_');
	for (const char *c = syntax->path; *c; c++)
		buffer_put_char(out, *c == ' ' ? '_' : *c);
}

static void put_flag(struct buffer *out, const struct syntax_flag *flag)
{
	buffer_printf(out, "\t\t'*%s%s%s[", syntax_dashes(flag), flag->name,
	              flag->value && flag->name[1] ? "=" : "");
	put_escaped(out, flag->help);
	buffer_put_char(out, ']');
	if (flag->value) {
		buffer_put_char(out, ':');
		put_escaped(out, flag->value_name);
		if (flag->value == VALUE_IS_CHOICE)
			buffer_printf(out, ":(%s)", flag->choices);
		else
			buffer_put_string(out, flag->value == VALUE_IS_PATH ? ":_files" : ": ");
	}
	buffer_put_string(out, "' \\\n");
}

static void put_children(struct buffer *out, const struct syntax *syntax)
{
	buffer_put_string(out, "\t\t'1: :->name' '*:: :->rest' && return\n"
	                       "\tlocal -a names=(\n");
	for (size_t i = 0; i < syntax->children.count; i++) {
		buffer_printf(out, "\t\t'%s:", syntax->children.items[i].name);
		put_escaped(out, syntax->children.items[i].summary);
		buffer_put_string(out, "'\n");
	}
	buffer_put_string(out, "\t)\n"
	                       "\tcase $state in\n"
	                       "\tname) _describe command names ;;\n"
	                       "\trest) _call_function - ");
	put_function_name(out, syntax);
	buffer_put_string(out, "_$words[1] ;;\n\tesac\n");
}

static void put_function(const struct syntax *syntax, struct buffer *out)
{
	put_function_name(out, syntax);
	buffer_put_string(out, "() {\n"
	                       "\tlocal context state state_descr line\n"
	                       "\tlocal -A opt_args\n"
	                       "\t_arguments \\\n");
	for (size_t i = 0; i < syntax->flags.count; i++)
		put_flag(out, &syntax->flags.items[i]);
	if (syntax->children.count)
		put_children(out, syntax);
	else
		buffer_put_string(out, "\t\t'*:file:_files'\n");
	buffer_put_string(out, "}\n\n");
}

void zsh_put_script(const struct syntax *program, struct buffer *out)
{
	buffer_put_string(out, "#compdef proftool\n"
	                       "# Completion for proftool, made from its flag tables.\n\n");
	syntax_walk(program, put_function, out);
	buffer_put_string(out, "_proftool \"$@\"\n");
}
