// main.c: finds the command, gathers its words and runs it.
#include "cli/cli.h"
#include "format/llvm_release.h"
#include "io/path.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

// The tools that a link or copy of proftool stands in for. One whose name holds another's is first.
static const struct {
	const char *tool;
	const char *command; // NULL if the first argument names it.
} stand_ins[] = {
	{"llvm-profdata", NULL},
	{"llvm-cov", "cov"},
	{"gcov-tool", "gcov-tool"},
	{"gcov", "gcov"},
};

struct program {
	uint64_t release; // From the name of the link, or 0.
	word_list words;
	struct arena arena;
};

// The 17 of llvm-profdata17, llvm-profdata-17.exe or llvm-profdata-mp-17, or else 0.
static uint64_t release_in(const char *suffix)
{
	while (*suffix && !isdigit((uint8_t)*suffix)) {
		suffix += strcspn(suffix, "-");
		suffix += *suffix == '-';
	}
	return strtoull(suffix, NULL, 10);
}

// What follows the tool in a name such as x86_64-w64-mingw32-gcov-tool-12.exe, or NULL.
static const char *suffix_after(struct span tool, const char *name)
{
	for (const char *at = name; strlen(at) >= tool.size; at++)
		if ((at == name || at[-1] == '-') && !isalpha((uint8_t)at[tool.size]) &&
		    span_equal_in_any_case((struct span){at, tool.size}, tool))
			return at + tool.size;
	return NULL;
}

static void read_own_name(struct program *program, const char *path)
{
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
		const char *suffix = suffix_after(span_of(stand_ins[i].tool), path_file_name(path));
		if (!suffix)
			continue;
		program->release = release_in(suffix);
		if (stand_ins[i].command)
			*vector_push(&program->words) = stand_ins[i].command;
		return;
	}
}

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp((*command)->name, name))
			return *command;
	return NULL;
}

// Gives the command itself if it has none that the second word names.
static const struct command *find_subcommand(const struct command *command, const word_list *words)
{
	for (const struct command *const *sub = command->subcommands; sub && *sub; sub++)
		if (words->count > 1 && !strcmp(strchr((*sub)->name, ' ') + 1, words->items[1]))
			return *sub;
	return command;
}

static bool answer_without_command(const char *word, struct error *err)
{
	if (!word)
		return error_set(err, ERROR_USAGE, "no command; see `proftool --help`");
	const char *bare = word + strspn(word, "-");
	if (!strcmp(bare, "version"))
		return help_print(NULL, HELP_VERSION, err);
	static const char *const helps[] = {"help", "help-all", "help-hidden", "help-list",
	                                    "help-list-hidden"};
	for (size_t i = 0; i < COUNT_OF(helps); i++)
		if (!strcmp(bare, helps[i]) || !strcmp(word, "-h"))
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
	// An unknown release gets what the nearest known one writes.
	if (program->release)
		*vector_push(&words) =
			arena_printf(&program->arena, "--llvm=%d",
		                     (int)MIN(MAX(program->release, LLVM_OLDEST), LLVM_NEWEST));
	CLEANUP(memory_release) char *variable = os_variable("PROFTOOL_MERGE_FLAGS");
	if (variable && !words_split(&words, span_of(variable), &program->arena, err))
		return error_in_file(err, "PROFTOOL_MERGE_FLAGS");
	return !words.count || call_parse(call, words.items, words.count, true, err) ||
	       error_in_file(err, "PROFTOOL_MERGE_FLAGS");
}

static int run_command(struct call *call, struct error *err)
{
	if (OS_IS_WINDOWS)
		words_expand_wildcards(&call->operands, &call->arena);
	return call->command->run(call, err);
}

static int run_call(struct program *program, struct call *call, size_t first_word,
                    struct error *err)
{
	const struct command *command = call->command;
	const word_list *words = &program->words;
	if (command->parses_own_flags) {
		for (size_t i = first_word; i < words->count; i++)
			*vector_push(&call->operands) = words->items[i];
		return run_command(call, err);
	}
	if (!strcmp(command->name, "merge") && !parse_merge_defaults(program, call, err))
		return 1;
	if (!call_parse(call, words->items + first_word, words->count - first_word, false, err))
		return 1;
	const struct help_args *help = call_args(call, &help_flags);
	if (help->request)
		return !help_print(command, (enum help_request)help->request, err);
	messages_configure(call);
	return run_command(call, err);
}

// The reader of a report may stop early, as head does. A profile that is cut short is lost data.
static void report_error(const struct command *command, const struct error *err)
{
	if (err->system_code == EPIPE && (!command || strcmp(command->name, "merge") != 0))
		os_end_on_closed_pipe();
	messages_error(err);
}

static int run_program(struct program *program, struct error *err)
{
	const word_list *words = &program->words;
	// `llvm-cov gcov` is gcov, but the number of such a link is no release of GCC.
	bool is_llvm_gcov = words->count > 1 && !strcmp(words->items[0], "cov") &&
	                    !strcmp(words->items[1], "gcov");
	const char *first = words->count ? words->items[is_llvm_gcov] : NULL;
	const struct command *command = first ? find_command(first) : NULL;
	if (!command) {
		if (answer_without_command(first, err))
			return 0;
		report_error(NULL, err);
		return 1;
	}
	CLEANUP(messages_free) struct messages messages = {0};
	CLEANUP(call_free) struct call call;
	call_init(&call, find_subcommand(command, &program->words));
	call.context = messages_context(&messages);
	call.link_release = is_llvm_gcov ? 0 : program->release;
	int status = run_call(program, &call, call.command != command || is_llvm_gcov ? 2 : 1, err);
	messages_sum_up(&call);
	// Before the call is freed: the error may borrow a path from it.
	if (err->code)
		report_error(command, err);
	return err->code ? 1 : status;
}

int main(int argc, char **argv)
{
	char **arguments = process_prepare(argv);
	struct program program = {0};
	struct error err = {0};
	read_own_name(&program, argc ? *arguments++ : "");
	for (; *arguments && !err.code; arguments++)
		words_add(&program.words, *arguments, &program.arena, &err);
	int status = 1;
	if (err.code)
		messages_error(&err);
	else
		status = run_program(&program, &err);
	vector_free(&program.words);
	arena_free(&program.arena);
	return status;
}
