#include "gcov_tool_flags.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#define HELP_COLUMN 28
#define OPERAND 1 // What getopt returns for one.
#define FIRST_LONG_ID 256
#define EVERY_ACTION (~0U)

static bool parse_output(const char *text, struct gcov_tool_args *args)
{
	args->output = text;
	return *text;
}

static bool parse_weights(const char *text, struct gcov_tool_args *args)
{
	struct span second = span_of(text), first;
	bool has_second = span_split(&second, ',', &first);
	return span_to_decimal(span_trim(first), &args->weights[0]) &&
	       (!has_second || span_to_decimal(span_trim(second), &args->weights[1]));
}

static bool parse_scale(const char *text, struct gcov_tool_args *args)
{
	args->scales = true;
	struct span below = span_of(text), above;
	if (span_split(&below, '/', &above)) {
		uint64_t numerator, denominator;
		if (!span_to_decimal(above, &numerator) || !span_to_decimal(below, &denominator))
			return false;
		args->scale =
			(struct gcda_scale){GCDA_BY_FRACTION, numerator, (int64_t)denominator};
		return args->scale.denominator > 0;
	}
	char *end;
	args->scale = (struct gcda_scale){GCDA_BY_FACTOR, .factor = strtof(text, &end)};
	return *text && !*end && isfinite(args->scale.factor) && args->scale.factor >= 0;
}

static bool parse_normalize(const char *text, struct gcov_tool_args *args)
{
	args->normalizes = true;
	return span_to_decimal(span_of(text), &args->normal_max);
}

static bool parse_threshold(const char *text, struct gcov_tool_args *args)
{
	char *end;
	double threshold = args->overlap.hot_threshold = strtod(text, &end);
	return *text && !*end && isfinite(threshold) && threshold >= 0;
}

#define SETS(name) .field = offsetof(struct gcov_tool_args, name)

static const struct gcov_tool_flag rows[] = {
	{GCOV_TOOL_MERGE | GCOV_TOOL_REWRITE, 'o', "output", "write the result to this folder",
         "DIR", "the name of a folder", parse_output},
	{GCOV_TOOL_MERGE | GCOV_TOOL_MERGE_STREAM, 'w', "weight",
         "count the two sides W1 and W2 times", "W1,W2",
         "two whole numbers of 0 or more, such as 2,3", parse_weights},
	{GCOV_TOOL_REWRITE, 's', "scale", "multiply the counts by a number or by N/D", "S",
         "a number of 0 or more, such as 0.5 or 2/3", parse_scale},
	{GCOV_TOOL_REWRITE, 'n', "normalize", "scale the largest arc count to N", "N",
         "a whole number of 0 or more", parse_normalize},
	{GCOV_TOOL_OVERLAP, 'f', "function", "print a line for each function",
         SETS(overlap.functions)},
	{GCOV_TOOL_OVERLAP, 'o', "object", "print a line for each file", SETS(overlap.objects)},
	{GCOV_TOOL_OVERLAP, 'F', "fullname", "print paths, not base names",
         SETS(overlap.full_names)},
	{GCOV_TOOL_OVERLAP, 'h', "hotonly", "print only hot functions and files",
         SETS(overlap.hot_only)},
	{GCOV_TOOL_OVERLAP, 't', "hot_threshold", "the share that makes a counter hot (0.005)", "T",
         "a number of 0 or more, such as 0.01", parse_threshold},
	{EVERY_ACTION, 'v', "verbose", "name each file of the result", SETS(verbose)},
	{EVERY_ACTION, 0, "help", "print this text", SETS(help)},
};

const struct gcov_tool_flag *gcov_tool_flag_at(size_t index)
{
	return index < COUNT_OF(rows) ? &rows[index] : NULL;
}

struct getopt_tables {
	char letters[2 * COUNT_OF(rows) + 3];
	struct option options[COUNT_OF(rows) + 1];
};

static struct getopt_tables tables_for(enum gcov_tool_action action)
{
	// "-" hands over the operands in place, and ":" tells a missing value from an unknown flag.
	struct getopt_tables tables = {"-:"};
	char *letter = tables.letters + 2;
	struct option *option = tables.options;
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		if (!(rows[i].actions & action))
			continue;
		*option++ = (struct option){rows[i].name,
		                            rows[i].value ? required_argument : no_argument, NULL,
		                            FIRST_LONG_ID + (int)i};
		if (rows[i].letter)
			*letter++ = rows[i].letter;
		if (rows[i].letter && rows[i].value)
			*letter++ = ':';
	}
	return tables;
}

static const struct gcov_tool_flag *find_row(enum gcov_tool_action action, int id)
{
	for (size_t i = 0; id && i < COUNT_OF(rows); i++)
		if (rows[i].actions & action &&
		    (id == rows[i].letter || id == FIRST_LONG_ID + (int)i))
			return &rows[i];
	return NULL;
}

static bool apply(const struct gcov_tool_flag *row, const char *value, struct gcov_tool_args *args,
                  struct error *err)
{
	if (row->parse)
		return row->parse(value, args) ||
		       error_set(err, ERROR_USAGE, "--%s takes %s, not '%s'", row->name,
		                 row->wanted, value);
	*(bool *)((char *)args + row->field) = true;
	return true;
}

bool gcov_tool_parse(enum gcov_tool_action action, const word_list *words,
                     struct gcov_tool_args *args, struct error *err)
{
	*args = (struct gcov_tool_args){.weights = {1, 1},
	                                .overlap.hot_threshold = GCDA_DEFAULT_HOT_THRESHOLD};
	const struct getopt_tables tables = tables_for(action);
	optind = 0;
	for (;;) {
		size_t at = (size_t)MAX(optind, 1);
		int id = getopt_long((int)words->count, (char *const *)words->items, tables.letters,
		                     tables.options, NULL);
		if (id == -1)
			break;
		const struct gcov_tool_flag *row = find_row(action, id);
		if (id == OPERAND)
			*vector_push(&args->operands) = optarg;
		else if (!row)
			return error_set(
				err, ERROR_USAGE, "%s '%s'; see `proftool gcov-tool --help`",
				id == ':' ? "no value follows" : "unknown flag", words->items[at]);
		else if (!apply(row, optarg, args, err))
			return false;
	}
	for (size_t i = (size_t)optind; i < words->count; i++)
		*vector_push(&args->operands) = words->items[i];
	return true;
}

void gcov_tool_put_flags(enum gcov_tool_action action, struct buffer *out)
{
	for (const struct gcov_tool_flag *row = rows; row < rows + COUNT_OF(rows); row++) {
		if (!(row->actions & action) || !row->letter)
			continue;
		size_t start = out->size;
		buffer_printf(out, "  -%c, --%s", row->letter, row->name);
		if (row->value)
			buffer_printf(out, "=%s", row->value);
		buffer_printf(out, "%*s%s\n", HELP_COLUMN - (int)(out->size - start), "",
		              row->help);
	}
}
