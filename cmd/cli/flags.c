#include "cli/flags.h"

#include "base/buffer.h"
#include "cli/cli.h"
#include <math.h>
#include <stdlib.h>

// getopt_long_only is of no use here: each C library has its own idea of "-" and of abbreviations.
struct parser {
	struct call *call;
	const char *const *next, *const *end; // The words that are left.
	bool are_defaults;
	struct error *err;
};

static size_t count_groups(const struct command *command)
{
	size_t count = 0;
	while (command->groups && command->groups[count])
		count++;
	return count;
}

// Every command has help_flags after its own groups.
static const struct flag_group *group_at(const struct command *command, size_t index)
{
	size_t own = count_groups(command);
	if (index == own)
		return &help_flags;
	return index < own ? command->groups[index] : NULL;
}

void call_init(struct call *call, const struct command *command)
{
	*call = (struct call){.command = command};
	call->args = ARENA_ARRAY(&call->arena, void *, count_groups(command) + 1);
	const struct flag_group *group;
	for (size_t i = 0; (group = group_at(command, i)); i++)
		call->args[i] = group->defaults
		                        ? arena_copy(&call->arena, group->defaults, 1, group->size)
		                        : arena_zeroed(&call->arena, 1, group->size);
}

static char *args_of(const struct call *call, const struct flag_group *wanted)
{
	const struct flag_group *group;
	for (size_t i = 0; (group = group_at(call->command, i)); i++)
		if (group == wanted)
			return call->args[i];
	abort();
}

const void *call_args(const struct call *call, const struct flag_group *group)
{
	return args_of(call, group);
}

void call_free(struct call *call)
{
	for (size_t i = 0; i < call->given.count; i++) {
		const struct given_flag *given = &call->given.items[i];
		if (given->flag->type == FLAG_LIST)
			vector_free(args_of(call, given->group) + given->flag->field);
	}
	pool_free(call->context.pool);
	vector_free(&call->operands);
	vector_free(&call->given);
	arena_free(&call->arena);
}

static int index_among(const char *const *choices, const char *value)
{
	for (int i = 0; choices[i]; i++)
		if (!strcmp(choices[i], value))
			return i;
	return -1;
}

static bool refuse_choice(const struct flag *flag, const char *value, struct error *err)
{
	CLEANUP(buffer_free) struct buffer list = {0};
	for (const char *const *choice = flag->choices; *choice; choice++)
		buffer_printf(&list, list.size ? ", %s" : "%s", *choice);
	return error_set(err, ERROR_USAGE, "--%s takes one of %s, not '%s'", flag->name,
	                 buffer_string(&list), value);
}

static bool parse_real(const struct flag *flag, const char *value, double *real)
{
	char *end;
	*real = strtod(value, &end);
	bool has_unit = !strcmp(end, "%") && !strcmp(flag->value, "PERCENT");
	return end != value && (!*end || has_unit) && isfinite(*real);
}

static bool store(const struct flag *flag, const char *value, void *field, struct error *err)
{
	static const char *const truths[] = {"false", "true", "False", "True", "FALSE",
	                                     "TRUE",  "0",    "1",     NULL};
	switch (flag->type) {
	case FLAG_BOOL: {
		int truth = value ? index_among(truths, value) : 1;
		*(bool *)field = truth % 2;
		return truth >= 0 ||
		       error_set(err, ERROR_USAGE, "--%s takes true or false, not '%s'", flag->name,
		                 value);
	}
	case FLAG_WORD:
		*(int *)field = flag->constant;
		return !value || error_set(err, ERROR_USAGE, "--%s takes no value", flag->name);
	case FLAG_CHOICE:
		*(int *)field = index_among(flag->choices, value);
		return *(int *)field >= 0 || refuse_choice(flag, value, err);
	case FLAG_NUMBER:
	case FLAG_NUMBER_OR_BARE:
		*(uint64_t *)field = (uint64_t)flag->constant;
		return !value || span_to_integer(span_of(value), field) ||
		       error_set(err, ERROR_USAGE, "--%s takes a whole number, not '%s'",
		                 flag->name, value);
	case FLAG_REAL:
		return parse_real(flag, value, field) ||
		       error_set(err, ERROR_USAGE, "--%s takes a number, not '%s'", flag->name,
		                 value);
	case FLAG_LIST:
		*vector_push((word_list *)field) = value;
		return true;
	default:
		*(const char **)field = value;
		return true;
	}
}

static bool refuse_unknown(const struct parser *parser, const char *word, struct span name)
{
	struct suggestion best = suggestion_for(name);
	const struct flag_group *group;
	for (size_t i = 0; (group = group_at(parser->call->command, i)); i++) {
		for (const struct flag *flag = group->flags; flag->name; flag++) {
			suggestion_consider(&best, flag->name);
			if (flag->alias)
				suggestion_consider(&best, flag->alias);
		}
	}
	if (best.word)
		return error_set(parser->err, ERROR_USAGE,
		                 "unknown flag '%s'; did you mean '%s%s'?", word,
		                 best.word[1] ? "--" : "-", best.word);
	return error_set(parser->err, ERROR_USAGE, "unknown flag '%s'; see `proftool %s --help`",
	                 word, parser->call->command->name);
}

// Abbreviations are refused, since a flag added later could make them ambiguous. Of two rows with
// one name, the second is for a value: to merge, --binary is a format, but --binary=FILE a program.
static struct given_flag find_flag(const struct parser *parser, struct span name, bool has_value)
{
	struct given_flag found = {0};
	const struct flag_group *group;
	for (size_t i = 0; (group = group_at(parser->call->command, i)); i++)
		for (const struct flag *flag = group->flags; flag->name; flag++)
			if ((has_value || !found.flag) &&
			    (span_equal(name, span_of(flag->name)) ||
			     (flag->alias && span_equal(name, span_of(flag->alias)))))
				found = (struct given_flag){group, flag, parser->are_defaults};
	return found;
}

static bool takes_next_word(const struct parser *parser, const struct flag *flag)
{
	uint64_t number;
	if (flag->type == FLAG_NUMBER_OR_BARE)
		return parser->next < parser->end &&
		       span_to_integer(span_of(*parser->next), &number);
	return flag->type != FLAG_BOOL && flag->type != FLAG_WORD;
}

static bool take_flag(struct parser *parser, const char *word)
{
	const char *bare = word + (word[1] == '-' ? 2 : 1);
	struct span name = {bare, strcspn(bare, "=")};
	const char *value = bare[name.size] ? bare + name.size + 1 : NULL;
	struct given_flag given = find_flag(parser, name, value);
	if (!given.flag)
		return refuse_unknown(parser, word, name);
	if (!value && takes_next_word(parser, given.flag)) {
		if (parser->next == parser->end)
			return error_set(parser->err, ERROR_USAGE, "%s needs a value", word);
		value = *parser->next++;
	}
	for (size_t i = 0; given.flag->is_single && i < parser->call->given.count; i++)
		if (parser->call->given.items[i].flag == given.flag &&
		    !parser->call->given.items[i].is_default)
			return error_set(parser->err, ERROR_USAGE, "a run takes one --%s=%s",
			                 given.flag->name, given.flag->value);
	given.num_operands = parser->call->operands.count;
	*vector_push(&parser->call->given) = given;
	return store(given.flag, value, args_of(parser->call, given.group) + given.flag->field,
	             parser->err);
}

// -j4, as make has it, stands for -j=4.
static const char *with_attached_number(struct call *call, const char *word)
{
	uint64_t number;
	if (strncmp(word, "-j", 2) != 0 || !span_to_decimal(span_of(word + 2), &number))
		return word;
	return arena_printf(&call->arena, "-j=%s", word + 2);
}

bool call_parse(struct call *call, const char *const *words, size_t count, bool are_defaults,
                struct error *err)
{
	if (!count)
		return true;
	struct parser parser = {call, words, words + count, are_defaults, err};
	for (bool flags_have_ended = false; parser.next < parser.end;) {
		const char *word = *parser.next++;
		if (flags_have_ended || word[0] != '-' || !word[1])
			*vector_push(&call->operands) = word;
		else if (!strcmp(word, "--"))
			flags_have_ended = true;
		else if (!take_flag(&parser, with_attached_number(call, word)))
			return false;
	}
	return true;
}

bool call_has(const struct call *call, const char *name)
{
	for (size_t i = 0; i < call->given.count; i++)
		if (!strcmp(call->given.items[i].flag->name, name))
			return true;
	return false;
}

static bool lacks_needed_flag(const struct call *call, const struct flag *flag)
{
	for (size_t i = 0; i < COUNT_OF(flag->needs); i++)
		if (flag->needs[i] && call_has(call, flag->needs[i]))
			return false;
	return flag->needs[0] != NULL;
}

void call_warn_of_idle_flags(const struct call *call, unsigned kinds)
{
	for (size_t i = 0; i < call->given.count; i++) {
		const struct given_flag *given = &call->given.items[i];
		unsigned affected =
			given->flag->only_for ? given->flag->only_for : given->group->only_for;
		if (given->is_default)
			continue;
		const char *where =
			given->group->idle ? given->group->idle(call, given->flag) : NULL;
		if (!where && given->flag->idle)
			where = given->flag->idle(call);
		if (affected && !(affected & kinds))
			context_warn(&call->context, WARNING_GENERAL, NULL,
			             "--%s has no effect on %s profiles", given->flag->name,
			             profile_kind_title((enum profile_kind)__builtin_ctz(kinds)));
		else if (lacks_needed_flag(call, given->flag))
			context_warn(&call->context, WARNING_GENERAL, NULL,
			             "--%s has no effect without --%s", given->flag->name,
			             given->flag->needs[0]);
		else if (where)
			context_warn(&call->context, WARNING_GENERAL, NULL, "--%s has no effect %s",
			             given->flag->name, where);
	}
}

void call_start_threads(struct call *call, uint64_t threads)
{
	call->context.pool = pool_new(threads);
}
