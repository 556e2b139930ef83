// syntax.h: the flag tables in the one shape that every shell's completion is written from.
#pragma once
#include "base/arena.h"
#include "base/buffer.h"

enum syntax_value { VALUE_IS_ABSENT, VALUE_IS_FREE, VALUE_IS_PATH, VALUE_IS_CHOICE };

// One spelling of a flag.
struct syntax_flag {
	const char *name; // Without dashes. A single letter takes one, and a word two.
	const char *help, *value_name;
	enum syntax_value value;
	const char *choices; // With spaces between them.
};

// The program, a command or a subcommand.
struct syntax {
	const char *name, *summary;
	const char *path; // The names that lead to it, such as "proftool gcov-tool merge".
	VECTOR(struct syntax_flag) flags;
	VECTOR(struct syntax) children;
};

void syntax_of_program(struct syntax *program, struct arena *arena);
void syntax_free(struct syntax *syntax);

// Calls visit for syntax and then for all that is below it.
void syntax_walk(const struct syntax *syntax,
                 void (*visit)(const struct syntax *syntax, struct buffer *out),
                 struct buffer *out);

static inline const char *syntax_dashes(const struct syntax_flag *flag)
{
	return flag->name[1] ? "--" : "-";
}
