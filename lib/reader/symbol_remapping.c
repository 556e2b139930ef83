#include "reader/symbol_remapping.h"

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
	for (struct span line; lines_next(&lines, &line);) {
		line = span_trim(line);
		if (line.size && line.data[0] != '#' &&
		    !parse_rule(line, lines.number, remapping, err))
			return false;
	}
	return !err->code;
}

bool symbol_remapping_read(const char *path, struct symbol_remapping *remapping, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	return input_open(&in, path, err) &&
	       (symbol_remapping_parse(in.bytes, remapping, err) || error_in_file(err, path));
}
