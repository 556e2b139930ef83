#include "base/span.h"

#include "os/os.h"
#include <ctype.h>

#define SHORT_SEARCH 512

bool span_ends_with(struct span text, struct span suffix)
{
	return text.size >= suffix.size &&
	       span_equal(span_from(text, text.size - suffix.size), suffix);
}

typedef char sixteen_chars __attribute__((vector_size(16), aligned(1), may_alias));

// Whether any of 16 places has the part's first and last character.
static inline bool may_start_among(const char *places, struct span part)
{
	sixteen_chars firsts = *(const sixteen_chars *)places;
	sixteen_chars lasts = *(const sixteen_chars *)(places + part.size - 1);
	uint64_t hits[2];
	__typeof__(firsts == lasts) both =
		(firsts == part.data[0]) & (lasts == part.data[part.size - 1]);
	memcpy(hits, &both, sizeof hits);
	return hits[0] | hits[1];
}

const char *span_find(struct span text, struct span part)
{
	if (!part.size || part.size > text.size)
		return part.size ? NULL : text.data;
	size_t places = text.size - part.size + 1;
	if (places > SHORT_SEARCH)
		return os_find_bytes(text.data, text.size, part.data, part.size);
	// For the length of a name, memmem spends more on its tables than on the search.
	for (size_t begin = 0; begin < places; begin += 16) {
		size_t end = MIN(begin + 16, places);
		if (end >= 16 && !may_start_among(text.data + end - 16, part))
			continue;
		for (const char *at = text.data + begin; at < text.data + end; at++)
			if (at[part.size - 1] == part.data[part.size - 1] &&
			    at[0] == part.data[0] && !memcmp(at, part.data, part.size))
				return at;
	}
	return NULL;
}

const char *span_find_last(struct span text, char c)
{
	while (text.size--)
		if (text.data[text.size] == c)
			return text.data + text.size;
	return NULL;
}

bool span_equal_in_any_case(struct span a, struct span b)
{
	for (size_t i = 0; a.size == b.size && i < a.size; i++)
		if (tolower((uint8_t)a.data[i]) != tolower((uint8_t)b.data[i]))
			return false;
	return a.size == b.size;
}

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

struct span span_trim(struct span text)
{
	while (text.size && is_space(text.data[0]))
		text = span_from(text, 1);
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

bool span_split(struct span *rest, char separator, struct span *piece)
{
	const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
	*piece = (struct span){rest->data, found ? (size_t)(found - rest->data) : rest->size};
	if (rest->size)
		*rest = span_from(*rest, piece->size + (found != NULL));
	return found != NULL;
}

struct span span_take_word(struct span *rest)
{
	struct span word = {rest->data, 0};
	while (word.size < rest->size && !is_space(rest->data[word.size]))
		word.size++;
	*rest = span_trim(span_from(*rest, word.size));
	return word;
}

static uint32_t digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return (uint32_t)(c - '0');
	uint32_t letter = (uint32_t)((c | 0x20) - 'a');
	return letter < 6 ? 10 + letter : UINT32_MAX;
}

static inline bool parse_digits(struct span text, uint32_t base, uint64_t *value)
{
	uint64_t result = 0;
	for (size_t i = 0; i < text.size; i++) {
		uint32_t digit = digit_value(text.data[i]);
		if (digit >= base || __builtin_mul_overflow(result, base, &result) ||
		    __builtin_add_overflow(result, digit, &result))
			return false;
	}
	*value = result;
	return text.size > 0;
}

bool span_to_decimal(struct span text, uint64_t *value)
{
	return parse_digits(text, 10, value);
}

bool span_to_integer(struct span text, uint64_t *value)
{
	if (text.size < 2 || text.data[0] != '0')
		return parse_digits(text, 10, value);
	switch (text.data[1] | 0x20) {
	case 'x':
		return parse_digits(span_from(text, 2), 16, value);
	case 'b':
		return parse_digits(span_from(text, 2), 2, value);
	case 'o':
		return parse_digits(span_from(text, 2), 8, value);
	default:
		return parse_digits(text, 8, value);
	}
}
