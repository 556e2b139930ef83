// span.h: borrowed bytes with a length. Names from profiles may hold any byte, NUL included.
#pragma once
#include "base/common.h"

struct span {
	const char *data;
	size_t size;
};

// For "%.*s" in a message, where a name of any length must leave room for the cause.
#define SPAN_ARG(span) (int)MIN((span).size, 200), (span).data

static inline struct span span_of(const char *string)
{
	return (struct span){string, strlen(string)};
}

static inline struct span span_from(struct span text, size_t start)
{
	return (struct span){text.data + start, text.size - start};
}

static inline bool span_equal(struct span a, struct span b)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only an empty span lacks data.
	return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

// By unsigned bytes, a prefix first.
static inline int span_compare(struct span a, struct span b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
	return order ? order : compare_u64(a.size, b.size);
}

static inline bool span_starts_with(struct span text, struct span prefix)
{
	return text.size >= prefix.size &&
	       span_equal((struct span){text.data, prefix.size}, prefix);
}

// Takes prefix off *rest, if that starts with it.
static inline bool span_take_prefix(struct span *rest, const char *prefix)
{
	bool found = span_starts_with(*rest, span_of(prefix));
	if (found)
		*rest = span_from(*rest, strlen(prefix));
	return found;
}

bool span_ends_with(struct span text, struct span suffix);
bool span_equal_in_any_case(struct span a, struct span b); // Of ASCII letters.

// The first place of part and the last place of c, or NULL.
const char *span_find(struct span text, struct span part);
const char *span_find_last(struct span text, char c);

static inline bool span_contains(struct span text, struct span part)
{
	return !part.size || span_find(text, part);
}

// Without the white space at both ends.
struct span span_trim(struct span text);

// Takes what precedes the first separator (or all) off *rest. False if there was no separator.
bool span_split(struct span *rest, char separator, struct span *piece);

// Takes what precedes the first white space off *rest, and that space with it.
struct span span_take_word(struct span *rest);

// Digits only. False if there are none, or the number passes 64 bits.
bool span_to_decimal(struct span text, uint64_t *value);

// Also takes 0x, 0b, 0o and a leading 0 for octal, as LLVM's tools do.
bool span_to_integer(struct span text, uint64_t *value);
