#include "io/yaml.h"

#include "io/text.h"
#include <inttypes.h>

#define KEY_WIDTH 16
#define WRAP_COLUMN 80
#define DIGITS "0123456789"

enum quoting { BARE, SINGLE_QUOTES, DOUBLE_QUOTES };

void yaml_put_key(struct buffer *out, const char *lead, const char *key)
{
	size_t size = strlen(key);
	buffer_put_string(out, lead);
	buffer_put(out, key, size);
	buffer_put_char(out, ':');
	buffer_put_repeated(out, ' ', size < KEY_WIDTH ? KEY_WIDTH - size : 1);
}

// Takes up to `most` leading characters that are in the set. Gives how many.
static size_t skip(struct span *text, const char *set, size_t most)
{
	size_t count = 0;
	while (count < MIN(text->size, most) && text->data[count] && strchr(set, text->data[count]))
		count++;
	*text = span_from(*text, count);
	return count;
}

static bool looks_like_number(struct span text)
{
	bool is_hex = span_starts_with(text, span_of("0x"));
	if (is_hex || span_starts_with(text, span_of("0o"))) {
		text = span_from(text, 2);
		return skip(&text, is_hex ? DIGITS "abcdefABCDEF" : "01234567", SIZE_MAX) &&
		       !text.size;
	}
	size_t digits = skip(&text, DIGITS, SIZE_MAX);
	if (skip(&text, ".", 1))
		digits += skip(&text, DIGITS, SIZE_MAX);
	if (digits && skip(&text, "eE", 1)) {
		skip(&text, "+-", 1);
		digits = skip(&text, DIGITS, SIZE_MAX);
	}
	return digits && !text.size;
}

static bool is_keyword(struct span text)
{
	static const char *const keywords[] = {"null", "Null",  "NULL",  "true",  "True",
	                                       "TRUE", "false", "False", "FALSE", ".nan",
	                                       ".NaN", ".NAN",  ".inf",  ".Inf",  ".INF"};
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (span_equal(text, span_of(keywords[i])))
			return true;
	return false;
}

static enum quoting quoting_of(struct span text)
{
	enum quoting quoting = BARE;
	for (size_t i = 0; i < text.size; i++) {
		uint8_t c = (uint8_t)text.data[i];
		if (c < ' ' || c >= 0x7f)
			return DOUBLE_QUOTES;
		if (((c | 0x20) < 'a' || (c | 0x20) > 'z') && !strchr(DIGITS " _-^.,", c))
			quoting = SINGLE_QUOTES;
	}
	if (!text.size || strchr("-, ", text.data[0]) || text.data[text.size - 1] == ' ' ||
	    is_keyword(text) || looks_like_number(text))
		return SINGLE_QUOTES;
	return quoting;
}

static char short_escape(uint32_t code)
{
	static const struct {
		uint32_t code;
		char letter;
	} escapes[] = {{'\\', '\\'}, {'"', '"'},  {0, '0'},    {'\a', 'a'},   {'\b', 'b'},
	               {'\t', 't'},  {'\n', 'n'}, {'\v', 'v'}, {'\f', 'f'},   {'\r', 'r'},
	               {0x1b, 'e'},  {0x85, 'N'}, {0xa0, '_'}, {0x2028, 'L'}, {0x2029, 'P'}};
	for (size_t i = 0; i < COUNT_OF(escapes); i++)
		if (escapes[i].code == code)
			return escapes[i].letter;
	return 0;
}

static void put_double_quoted(struct buffer *out, struct span text)
{
	buffer_put_char(out, '"');
	while (text.size) {
		const char *start = text.data;
		uint32_t code = text_take_character(&text);
		if (short_escape(code))
			buffer_printf(out, "\\%c", short_escape(code));
		else if (code < ' ' || (code >= 0x7f && code < 0xa0))
			buffer_printf(out, "\\x%02" PRIX32, code);
		else if (code == TEXT_NO_CHARACTER)
			buffer_put_string(out, TEXT_REPLACEMENT);
		else
			buffer_put(out, start, (size_t)(text.data - start));
	}
	buffer_put_char(out, '"');
}

static void put_single_quoted(struct buffer *out, struct span text)
{
	buffer_put_char(out, '\'');
	for (size_t i = 0; i < text.size; i++)
		buffer_put_repeated(out, text.data[i], text.data[i] == '\'' ? 2 : 1);
	buffer_put_char(out, '\'');
}

void yaml_put_scalar(struct buffer *out, struct span text)
{
	enum quoting quoting = quoting_of(text);
	if (quoting == DOUBLE_QUOTES)
		put_double_quoted(out, text);
	else if (quoting == SINGLE_QUOTES)
		put_single_quoted(out, text);
	else
		buffer_put_span(out, text);
}

void yaml_string_line(struct buffer *out, const char *lead, const char *key, struct span text)
{
	yaml_put_key(out, lead, key);
	yaml_put_scalar(out, text);
	buffer_put_char(out, '\n');
}

void yaml_number_line(struct buffer *out, const char *lead, const char *key, uint64_t value)
{
	yaml_put_key(out, lead, key);
	buffer_put_decimal(out, value);
	buffer_put_char(out, '\n');
}

struct yaml_flow yaml_flow_open(struct buffer *out, char bracket)
{
	size_t start = out->size;
	while (start && out->data[start - 1] != '\n')
		start--;
	struct yaml_flow flow = {.out = out, .line_start = start, .column = out->size - start};
	buffer_put(out, (char[]){bracket, ' '}, 2);
	return flow;
}

void yaml_flow_item(struct yaml_flow *flow)
{
	struct buffer *out = flow->out;
	if (flow->has_items)
		buffer_put_string(out, ", ");
	flow->has_items = true;
	if (out->size - flow->line_start <= WRAP_COLUMN)
		return;
	buffer_put_char(out, '\n');
	flow->line_start = out->size;
	buffer_put_repeated(out, ' ', flow->column + 2);
}

void yaml_flow_close(struct yaml_flow *flow, char bracket)
{
	buffer_put(flow->out, (char[]){' ', bracket, '\n'}, 3);
}
