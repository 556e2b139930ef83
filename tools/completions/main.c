// main.c: write-completions, which the build runs to print one shell's completion script.
#include "shells.h"
#include <stdio.h>

static const struct shell {
	const char *name;
	void (*put_script)(const struct syntax *program, struct buffer *out);
} shells[] = {{"bash", bash_put_script}, {"zsh", zsh_put_script}, {"fish", fish_put_script}};

static bool print_script(const struct shell *shell)
{
	CLEANUP(arena_free) struct arena arena = {0};
	CLEANUP(syntax_free) struct syntax program;
	CLEANUP(buffer_free) struct buffer script = {0};
	syntax_of_program(&program, &arena);
	shell->put_script(&program, &script);
	return fputs(buffer_string(&script), stdout) != EOF && !fflush(stdout);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < COUNT_OF(shells); i++)
		if (!strcmp(argv[1], shells[i].name))
			return !print_script(&shells[i]);
	fputs("Usage: write-completions bash|zsh|fish\n", stderr);
	return 1;
}
