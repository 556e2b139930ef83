// words.h: the numbers and locations in the text of a sample profile.
// Each function takes what it names off the front of *rest, or gives false.
#pragma once
#include "model/sample/sample.h"

#define DIGITS_THAT_FIT 19 // In 64 bits, whatever they are.

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool take_char(struct span *rest, char wanted)
{
	if (!rest->size || rest->data[0] != wanted)
		return false;
	*rest = span_from(*rest, 1);
	return true;
}

static inline size_t take_spaces(struct span *rest)
{
	size_t count = 0;
	while (count < rest->size && rest->data[count] == ' ')
		count++;
	*rest = span_from(*rest, count);
	return count;
}

static inline bool take_number(struct span *rest, uint64_t *number)
{
	size_t size = 0;
	uint64_t value = 0;
	for (; size < rest->size && is_digit(rest->data[size]); size++)
		value = value * 10 + (uint64_t)(rest->data[size] - '0');
	struct span digits = {rest->data, size};
	*rest = span_from(*rest, size);
	*number = value;
	return size > DIGITS_THAT_FIT ? span_to_decimal(digits, number) : size > 0;
}

static inline bool take_location(struct span *rest, uint64_t *location)
{
	uint64_t line, discriminator = 0;
	if (!take_number(rest, &line) ||
	    (take_char(rest, '.') && !take_number(rest, &discriminator)))
		return false;
	*location = sample_location(line, (uint32_t)discriminator);
	return line <= SAMPLE_LINE_LIMIT && discriminator <= UINT32_MAX;
}

// Takes ":NUMBER" off the end instead.
static inline bool take_last_number(struct span *rest, uint64_t *number)
{
	size_t start = rest->size;
	while (start && is_digit(rest->data[start - 1]))
		start--;
	struct span digits = span_from(*rest, start);
	if (!start || rest->data[start - 1] != ':' || !take_number(&digits, number))
		return false;
	rest->size = start - 1;
	return true;
}
