// gnu.c: under GNU's rules letters group (-fo) and names may be cut short, so each flag is spelled
// out before the common parser takes it.
#include "cli/cli.h"

#include "base/buffer.h"
#include <getopt.h>

#define OPERAND_ID 1 // What getopt returns for one.
#define FIRST_ID_WITHOUT_LETTER 256

typedef VECTOR(struct option) option_list;

static void add_option(option_list *options, struct buffer *letters, const struct flag *flag)
{
	int id = flag->alias ? flag->alias[0] : FIRST_ID_WITHOUT_LETTER + (int)options->count;
	*vector_push(options) = (struct option){
		flag->name, flag->value ? required_argument : no_argument, NULL, id};
	if (flag->alias)
		buffer_printf(letters, "%c%s", id, flag->value ? ":" : "");
}

bool call_parse_gnu(struct call *call, const word_list *words, int mask, const struct flag *more,
                    struct error *err)
{
	CLEANUP(vector_free) option_list options = {0};
	CLEANUP(buffer_free) struct buffer letters = {0};
	// "-" hands over the operands in place, and ":" tells a missing value from an unknown flag.
	buffer_put_string(&letters, "-:");
	for (const struct flag *flag = call->command->groups[0]->flags; flag->name; flag++)
		if (!mask || flag->constant & mask)
			add_option(&options, &letters, flag);
	for (; more->name; more++)
		add_option(&options, &letters, more);
	*vector_push(&options) = (struct option){0};
	CLEANUP(vector_free) word_list spelled = {0};
	optind = 0;
	for (size_t at = 1;; at = (size_t)optind) {
		int id = getopt_long((int)words->count, (char *const *)words->items,
		                     buffer_string(&letters), options.items, NULL);
		// musl stops at "-".
		if (id == -1 && at < words->count && !strcmp(words->items[at], "-")) {
			id = OPERAND_ID;
			optind++;
		}
		if (id == -1)
			break;
		if (id == OPERAND_ID) {
			*vector_push(&call->operands) = words->items[at];
			continue;
		}
		const struct option *option = options.items;
		while (option->name && option->val != id)
			option++;
		if (!option->name)
			return error_set(err, ERROR_USAGE, "%s '%s'; see `proftool %s --help`",
			                 id == ':' ? "no value follows" : "unknown flag",
			                 words->items[at], call->command->name);
		*vector_push(&spelled) = arena_printf(&call->arena, "--%s", option->name);
		if (option->has_arg)
			*vector_push(&spelled) = optarg;
	}
	for (size_t i = (size_t)optind; i < words->count; i++)
		*vector_push(&call->operands) = words->items[i];
	return call_parse(call, spelled.items, spelled.count, false, err);
}
