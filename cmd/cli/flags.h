// flags.h: commands and their flags as rows. One table feeds the parser, --help, the shell
// completions and the test of the man pages.
#pragma once
#include "base/arena.h"
#include "base/context.h"
#include "base/error.h"
#include "model/facts.h"

// The comments give the type of the field that the flag sets.
enum flag_type {
	FLAG_BOOL,           // bool. Takes a value only after '='.
	FLAG_WORD,           // int, set to .constant. Takes no value.
	FLAG_CHOICE,         // int, set to the value's index in .choices.
	FLAG_NUMBER,         // uint64_t.
	FLAG_NUMBER_OR_BARE, // uint64_t, set to .constant if no number follows.
	FLAG_REAL,           // double.
	FLAG_TEXT,           // const char *.
	FLAG_PATH,           // const char *.
	FLAG_LIST,           // word_list. Repeats.
};

// A set of profile kinds.
enum {
	FOR_INSTR = 1 << KIND_INSTR,
	FOR_SAMPLE = 1 << KIND_SAMPLE,
	FOR_MEMPROF = 1 << KIND_MEMPROF,
	FOR_GCDA = 1 << KIND_GCDA,
	FOR_COVERAGE = 1 << KIND_COVERAGE,
};

struct call;

// A flag that is given where it does nothing earns a warning: only_for, needs and idle say where.
struct flag {
	const char *name, *alias;
	enum flag_type type;
	size_t field;      // Its offset in the group's struct.
	const char *value; // What --help calls the value, such as "FILE".
	const char *help;
	int constant;
	const char *const *choices; // Ends with NULL.
	unsigned only_for;          // FOR_ bits. If not 0, they replace the group's.
	const char *needs[2];       // If set, the flag does nothing without one of these others.
	// May be NULL. Ends the sentence "--FLAG has no effect", or returns NULL if it has one.
	const char *(*idle)(const struct call *call);
	unsigned formats; // For show: IN_ bits, the formats besides text that it affects.
	bool is_single;   // Giving it twice is an error. Otherwise the last value wins.
	bool brief;       // The one-screen --help lists it.
};

// Flags that fill one struct. A name appears in only one group of a command.
struct flag_group {
	const char *title;
	const struct flag *flags; // Ends with a zeroed row.
	size_t size;
	const void *defaults; // NULL for all zeros.
	unsigned only_for;    // The profile kinds that its flags affect; 0 for all.
	// May be NULL. Like a flag's idle, for a condition that all its flags share.
	const char *(*idle)(const struct call *call, const struct flag *flag);
};

struct command {
	const char *name, *summary, *operands;
	const char *examples;                   // Lines for --help.
	const struct flag_group *const *groups; // Ends with NULL.
	// May be NULL. The next word picks one, whose name has both words. Ends with NULL.
	const struct command *const *subcommands;
	// Returns the exit status. If it sets err, that is printed and the status is 1.
	int (*run)(struct call *call, struct error *err);
	// For a command with a syntax of its own: it gets every word as an operand.
	bool parses_own_flags;
};

struct given_flag {
	const struct flag_group *group;
	const struct flag *flag;
	bool is_default;     // From the environment or the program's name.
	size_t num_operands; // That come before it.
};

// One run of a command.
struct call {
	const struct command *command;
	word_list operands;
	struct context context; // Its pool is NULL until call_start_threads.
	void **args;            // A struct for each of the command's groups.
	VECTOR(struct given_flag) given;
	struct arena arena;
	enum profile_kind kind; // Of the operands, once a report has settled it.
	struct span total;      // Under --append, the content of the output so far.
	uint64_t link_release;  // The number in the program's name, as in gcov-12; or 0.
};

extern const struct command *const commands[]; // Ends with NULL.

void call_init(struct call *call, const struct command *command);
void call_free(struct call *call);

// Parses words into the groups' structs and the operands. The words must outlive the call.
bool call_parse(struct call *call, const char *const *words, size_t count, bool are_defaults,
                struct error *err);

// The struct of a group that the command has.
const void *call_args(const struct call *call, const struct flag_group *group);

// Whether the flag of that name was given, by either of its spellings.
bool call_has(const struct call *call, const char *name);

// Warns of each flag on the command line that its row says does nothing. kinds has FOR_ bits.
void call_warn_of_idle_flags(const struct call *call, unsigned kinds);

// 0 means one for each CPU that we may use.
void call_start_threads(struct call *call, uint64_t threads);
