// main.c: finds the command, gathers its words and runs it.
#include "cli/cli.h"
#include "cli/process.h"
#include "gcov_tool.h"
#include <stdlib.h>

#define VERSIONED_LINK "llvm-profdata-"

struct program {
	const char *name; // What it was called as, without the folder.
	word_list words;
	struct arena arena;
};

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp((*command)->name, name))
			return *command;
	return NULL;
}

static bool answer_without_command(const char *word, struct error *err)
{
	if (!word)
		return error_set(err, ERROR_USAGE, "no command; see `proftool --help`");
	const char *bare = word + strspn(word, "-");
	if (!strcmp(bare, "version"))
		return help_print(NULL, HELP_VERSION, err);
	if (!strcmp(bare, "help") || !strncmp(word, "--help-", 7) || !strncmp(word, "-help-", 6) ||
	    !strcmp(word, "-h"))
		return help_print(NULL, HELP_BRIEF, err);
	struct suggestion best = suggestion_for(span_of(word));
	for (const struct command *const *command = commands; *command; command++)
		suggestion_consider(&best, (*command)->name);
	if (best.word)
		return error_set(err, ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", word,
		                 best.word);
	return error_set(err, ERROR_USAGE, "unknown command '%s'; see `proftool --help`", word);
}

// Most build tools pass no flag of the user's, so the link's name and the environment set some.
static bool parse_merge_defaults(struct program *program, struct call *call, struct error *err)
{
	CLEANUP(vector_free) word_list words = {0};
	struct span name = span_of(program->name), link = span_of(VERSIONED_LINK);
	uint64_t release;
	if (span_starts_with(name, link) && span_to_decimal(span_from(name, link.size), &release)) {
		*vector_push(&words) = "--llvm";
		*vector_push(&words) = program->name + link.size;
	}
	const char *variable = getenv("PROFTOOL_MERGE_FLAGS");
	if (variable && !words_split(&words, span_of(variable), &program->arena, err))
		return error_in_file(err, "PROFTOOL_MERGE_FLAGS");
	return !words.count || call_parse(call, words.items, words.count, true, err) ||
	       error_in_file(err, "PROFTOOL_MERGE_FLAGS");
}

static int run_call(struct program *program, struct call *call, size_t first_word,
                    struct error *err)
{
	const struct command *command = call->command;
	const word_list *words = &program->words;
	if (command->parses_own_flags) {
		for (size_t i = first_word; i < words->count; i++)
			*vector_push(&call->operands) = words->items[i];
		return command->run(call, err);
	}
	if (!strcmp(command->name, "merge") && !parse_merge_defaults(program, call, err))
		return 1;
	if (!call_parse(call, words->items + first_word, words->count - first_word, false, err))
		return 1;
	const struct help_args *help = call_args(call, &help_flags);
	if (help->request)
		return !help_print(command, (enum help_request)help->request, err);
	messages_configure(call);
	return command->run(call, err);
}

static int run_program(struct program *program, struct error *err)
{
	const char *first = program->words.count ? program->words.items[0] : NULL;
	const struct command *command = first ? find_command(first) : NULL;
	if (!command) {
		if (answer_without_command(first, err))
			return 0;
		messages_error(err);
		return 1;
	}
	CLEANUP(messages_free) struct messages messages = {0};
	CLEANUP(call_free) struct call call;
	call_init(&call, command);
	call.context = messages_context(&messages);
	int status = run_call(program, &call, 1, err);
	messages_sum_up(&call);
	// Before the call is freed: the error may borrow a path from it.
	if (err->code)
		messages_error(err);
	return err->code ? 1 : status;
}

int main(int argc, char **argv)
{
	process_prepare();
	const char *slash = argc ? strrchr(argv[0], '/') : NULL;
	struct program program = {.name = slash ? slash + 1 : argc ? argv[0] : "proftool"};
	struct error err = {0};
	if (gcov_tool_is_program(program.name))
		*vector_push(&program.words) = gcov_tool_command.name;
	for (int i = 1; i < argc && !err.code; i++)
		words_add(&program.words, argv[i], &program.arena, &err);
	int status = 1;
	if (err.code)
		messages_error(&err);
	else
		status = run_program(&program, &err);
	vector_free(&program.words);
	arena_free(&program.arena);
	return status;
}
