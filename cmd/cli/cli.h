// cli.h: what a command line needs beside its flags.
#pragma once
#include "algo/span_set.h"
#include "cli/flags.h"

// words.c: arguments that come from a response file or the environment.

// Stated limits: how deep response files may name each other, and how many one word may lead to.
#define RESPONSE_FILE_DEPTH 32
#define RESPONSE_FILE_COUNT 10000

// Appends a word; for @FILE, the words in FILE. If FILE does not exist, the word stays as it is.
bool words_add(word_list *words, const char *word, struct arena *arena, struct error *err);

// Splits at white space and adds each word. Quotes group, and a backslash protects what follows.
bool words_split(word_list *words, struct span text, struct arena *arena, struct error *err);

// Does what the shells of Windows leave to the program. A word that matches no file stays.
void words_expand_wildcards(word_list *words, struct arena *arena);

// gnu.c

// Like call_parse, by the rules of GNU's getopt_long. The first word is skipped. It takes the flags
// of the command's first group (with a mask, those whose .constant fits it), and those in more.
bool call_parse_gnu(struct call *call, const word_list *words, int mask, const struct flag *more,
                    struct error *err);

// help.c: --help and --version, made from the command and flag tables.

enum help_request { HELP_NONE, HELP_BRIEF, HELP_ALL, HELP_VERSION };

struct help_args {
	int request;
};

extern const struct flag_group help_flags;

// command is NULL for the tool as a whole.
bool help_print(const struct command *command, enum help_request request, struct error *err);

// suggest.c: the known word that is nearest to a mistyped one.

struct suggestion {
	struct span typed;
	const char *word; // NULL while nothing is near enough.
	size_t distance;
};

struct suggestion suggestion_for(struct span typed);
void suggestion_consider(struct suggestion *best, const char *word);

// messages.c: everything that goes to standard error.

// How many warnings about one file were not printed.
struct held_back {
	uint64_t counts[WARNING_SORTS];
};

// The listener of a call's context. A zeroed one is ready.
struct messages {
	bool sums_up; // Past the first few, warnings about functions are only counted.
	bool gave_mismatch_advice, shows_progress;
	uint64_t seen[WARNING_SORTS];
	struct span_set paths;
	VECTOR(struct held_back) files; // One for each of those.
	struct arena arena;
	uint64_t next_progress_ms; // 0 before the first report.
};

// --verbose. A command that has this group sums up its warnings unless that is given.
extern const struct flag_group message_flags;

struct context messages_context(struct messages *messages);
void messages_free(struct messages *messages);

// Call it once the flags are parsed.
void messages_configure(const struct call *call);

// Prints how many warnings were held back since the last time, and from which files.
void messages_sum_up(const struct call *call);

void messages_error(const struct error *err);

// process.c

// Sets how the process ends on a signal or when memory runs out.
// Gives main's arguments in UTF-8, with wildcards expanded on every system.
char **process_prepare(char **arguments);
