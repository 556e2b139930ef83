#include "reader/memprof/internal.h"

#define MARKER_SIZE 3

// A plain scalar starts with a word character, and goes on with those and a few more.
enum { WORD = 1, INNER = 2 };

__extension__ static const uint8_t classes[256] = {
	['0' ... '9'] = WORD, ['A' ... 'Z'] = WORD, ['a' ... 'z'] = WORD, ['_'] = WORD,
	['/'] = WORD,         ['$'] = WORD,         ['.'] = INNER,        ['-'] = INNER,
};

static bool give_up(struct yaml_quick *q)
{
	q->gave_up = true;
	q->at = q->end;
	return false;
}

// The end of the text reads as the end of a line.
static inline char peek(const struct yaml_quick *q, size_t ahead)
{
	return ahead < (size_t)(q->end - q->at) ? q->at[ahead] : '\n';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\n' || c == '\r';
}

static inline bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

static inline bool starts_line(const struct yaml_quick *q)
{
	return q->at == q->line_first;
}

static inline size_t column(const struct yaml_quick *q)
{
	return (size_t)(q->at - q->line);
}

static inline void skip_spaces(struct yaml_quick *q)
{
	const char *at = q->at;
	while (at < q->end && *at == ' ')
		at++;
	q->at = at;
}

// Passes spaces, comments and the ends of lines.
static inline void skip_gap(struct yaml_quick *q)
{
	for (skip_spaces(q); q->at < q->end;) {
		if (*q->at == '#' && (q->at == q->line || q->at[-1] == ' '))
			while (is_printable(peek(q, 0)))
				q->at++;
		size_t size = peek(q, 0) == '\r' ? 2 : 1;
		if (size > (size_t)(q->end - q->at) || q->at[size - 1] != '\n')
			return;
		q->line = q->at += size;
		skip_spaces(q);
		q->line_first = q->at;
	}
}

static bool is_at_marker(const struct yaml_quick *q, char c)
{
	return !column(q) && peek(q, 0) == c && peek(q, 1) == c && peek(q, 2) == c &&
	       is_blank(peek(q, MARKER_SIZE));
}

void yaml_quick_open(struct yaml_quick *q, struct span text)
{
	*q = (struct yaml_quick){text.data, text.data + text.size, text.data, text.data};
	for (skip_gap(q); is_at_marker(q, '-'); skip_gap(q))
		q->at += MARKER_SIZE;
}

bool yaml_quick_finish(struct yaml_quick *q)
{
	skip_gap(q);
	if (is_at_marker(q, '.'))
		q->at += MARKER_SIZE;
	skip_gap(q);
	return !q->gave_up && q->at == q->end;
}

static bool fits_parent(const struct yaml_quick *q, const struct yaml_level *level)
{
	if (!q->depth)
		return starts_line(q);
	const struct yaml_level *parent = &q->levels[q->depth - 1];
	if (parent->is_flow)
		return level->is_flow;
	if (!starts_line(q))
		return level->is_flow || parent->is_sequence;
	// A sequence's dashes may stand right under its key.
	bool may_align = !level->is_flow && level->is_sequence && !parent->is_sequence;
	return level->column + may_align > parent->column;
}

void yaml_quick_enter(struct yaml_quick *q, enum yaml_collection sort)
{
	skip_gap(q);
	bool is_sequence = sort == COLLECTION_SEQUENCE;
	struct yaml_level level = {.is_flow = peek(q, 0) == (is_sequence ? '[' : '{'),
	                           .is_sequence = is_sequence,
	                           .column = column(q)};
	if (q->depth == YAML_QUICK_DEPTH || !fits_parent(q, &level)) {
		give_up(q);
		return;
	}
	q->at += level.is_flow;
	q->levels[q->depth++] = level;
}

static inline bool next_in_flow(struct yaml_quick *q, const struct yaml_level *level)
{
	if (peek(q, 0) == (level->is_sequence ? ']' : '}')) {
		q->at++;
		return false;
	}
	if (!level->has_entries)
		return true;
	if (peek(q, 0) != ',')
		return give_up(q);
	q->at++;
	skip_gap(q);
	return true;
}

static bool next_in_block(struct yaml_quick *q, const struct yaml_level *level)
{
	bool has_dash = peek(q, 0) == '-' && is_blank(peek(q, 1));
	if (level->has_entries) {
		if (q->at == q->end || is_at_marker(q, '.'))
			return false;
		if (!starts_line(q) || column(q) > level->column)
			return give_up(q);
		if (column(q) < level->column || (level->is_sequence && !has_dash))
			return false;
	}
	if (has_dash != level->is_sequence)
		return give_up(q);
	q->at += has_dash;
	return true;
}

static inline bool next_entry(struct yaml_quick *q)
{
	if (q->gave_up)
		return false;
	struct yaml_level *level = &q->levels[q->depth - 1];
	skip_gap(q);
	bool found = level->is_flow ? next_in_flow(q, level) : next_in_block(q, level);
	level->has_entries = true;
	q->depth -= !found;
	return found;
}

bool yaml_quick_item(struct yaml_quick *q)
{
	return next_entry(q);
}

static inline struct span take_plain(struct yaml_quick *q)
{
	const char *start = q->at, *at = start;
	if (classes[(uint8_t)peek(q, 0)] != WORD) {
		give_up(q);
		return span_of("");
	}
	while (at < q->end && classes[(uint8_t)*at])
		at++;
	q->at = at;
	return (struct span){start, (size_t)(at - start)};
}

bool yaml_quick_key(struct yaml_quick *q, struct span *key)
{
	if (!next_entry(q))
		return false;
	*key = take_plain(q);
	if (peek(q, 0) != ':' || !is_blank(peek(q, 1)))
		return give_up(q);
	q->at++;
	return true;
}

// Whatever follows a scalar is judged when the next entry is sought.
struct span yaml_quick_scalar(struct yaml_quick *q)
{
	skip_spaces(q);
	char quote = peek(q, 0);
	if (quote != '\'' && quote != '"')
		return take_plain(q);
	const char *start = ++q->at;
	while (is_printable(peek(q, 0)) && *q->at != quote && *q->at != '\\')
		q->at++;
	struct span text = {start, (size_t)(q->at - start)};
	if (peek(q, 0) == quote)
		q->at++;
	else
		give_up(q);
	return text;
}
