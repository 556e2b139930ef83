#include "reader/remapping.h"

#include "io/input.h"
#include "io/text.h"

static const char *const kinds[FRAGMENT_KINDS] = {
	[FRAGMENT_NAME] = "name", [FRAGMENT_TYPE] = "type", [FRAGMENT_ENCODING] = "encoding"};

static bool parse_rule(struct span line, uint64_t number, struct symbol_remapping *remapping,
                       struct error *err)
{
	struct span word = span_take_word(&line);
	struct span first = span_take_word(&line), second = span_take_word(&line);
	if (!second.size || line.size)
		return error_at_line(err, number, "expected a kind and two mangled fragments");
	enum fragment_kind kind = 0;
	while (kind < FRAGMENT_KINDS && !span_equal(word, span_of(kinds[kind])))
		kind++;
	if (kind == FRAGMENT_KINDS)
		return error_at_line(err, number, "expected name, type or encoding, not '%.*s'",
		                     SPAN_ARG(word));
	enum rule_verdict verdict = symbol_remapping_add(remapping, kind, first, second);
	if (verdict == RULE_TOO_LATE)
		return error_at_line(err, number,
		                     "earlier rules use both '%.*s' and '%.*s'; move this rule "
		                     "above them",
		                     SPAN_ARG(first), SPAN_ARG(second));
	struct span bad = verdict == RULE_BAD_FIRST ? first : second;
	return verdict == RULE_ADDED ||
	       error_at_line(err, number, "'%.*s' is not a mangled %s", SPAN_ARG(bad), kinds[kind]);
}

bool symbol_remapping_parse(struct span text, struct symbol_remapping *remapping, struct error *err)
{
	struct lines lines = lines_over(text, err);
	for (struct span line; lines_next_trimmed(&lines, &line);)
		parse_rule(line, lines.number, remapping, err);
	return !err->code;
}

bool symbol_remapping_read(const char *path, struct symbol_remapping *remapping, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	return input_open(&in, path, err) &&
	       (symbol_remapping_parse(in.bytes, remapping, err) || error_in_file(err, path));
}

static size_t word_length(struct span text)
{
	size_t length = 0;
	while (length < text.size && text.data[length] != ' ' && text.data[length] != '\t')
		length++;
	return length;
}

bool renames_read(const char *path, struct renames *renames, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, path, err))
		return false;
	struct lines lines = lines_over(in.bytes, err);
	for (struct span line; lines_next_trimmed(&lines, &line);) {
		struct span old_name = {line.data, word_length(line)};
		struct span new_name = span_trim(span_from(line, old_name.size));
		if (!new_name.size || word_length(new_name) < new_name.size)
			error_at_line(err, lines.number,
			              "expected two names, the old and the new one");
		else
			renames_add(renames, old_name, new_name);
	}
	return !err->code || error_in_file(err, path);
}
