// cursor.h: bounds-checked reading of binary input, with a sticky error.
// After a failure every read yields zero, so a parser reads like the format and checks once per
// structure. Take a whole array before you loop over it or allocate for it.
#pragma once
#include "base/error.h"
#include "base/span.h"

struct cursor {
	const uint8_t *data; // The start of the file, so that pos is the offset that errors report.
	size_t size, pos;
	bool swap; // The file's byte order is not the host's.
	struct error *err;
};

// Starts at offset 0, little-endian.
static inline struct cursor cursor_over(struct span bytes, struct error *err)
{
	return (struct cursor){(const uint8_t *)bytes.data, bytes.size, 0, HOST_IS_BIG_ENDIAN, err};
}

static inline bool cursor_ok(const struct cursor *c)
{
	return !c->err->code;
}

static inline size_t cursor_left(const struct cursor *c)
{
	return c->size - c->pos;
}

// NULL on failure.
static inline const uint8_t *cursor_take(struct cursor *c, uint64_t count, size_t width,
                                         const char *what)
{
	size_t size;
	if (!cursor_ok(c) || __builtin_mul_overflow(count, width, &size) || size > cursor_left(c)) {
		error_at_offset(c->err, c->pos, "truncated inside %s", what);
		return NULL;
	}
	c->pos += size;
	return c->data + c->pos - size;
}

static inline struct span cursor_span(struct cursor *c, uint64_t size, const char *what)
{
	const uint8_t *start = cursor_take(c, size, 1, what);
	return (struct span){(const char *)start, start ? (size_t)size : 0};
}

// Takes size bytes and gives a cursor that ends with them. Its offsets are still the file's.
static inline struct cursor cursor_section(struct cursor *c, uint64_t size, const char *what)
{
	struct cursor section = *c;
	cursor_take(c, size, 1, what);
	section.size = c->pos;
	return section;
}

static inline uint8_t cursor_u8(struct cursor *c, const char *what)
{
	const uint8_t *bytes = cursor_take(c, 1, 1, what);
	return bytes ? *bytes : 0;
}

static inline uint16_t cursor_u16(struct cursor *c, const char *what)
{
	const uint8_t *bytes = cursor_take(c, 1, 2, what);
	return bytes ? load_u16(bytes, c->swap) : 0;
}

static inline uint32_t cursor_u32(struct cursor *c, const char *what)
{
	const uint8_t *bytes = cursor_take(c, 1, 4, what);
	return bytes ? load_u32(bytes, c->swap) : 0;
}

static inline uint64_t cursor_u64(struct cursor *c, const char *what)
{
	const uint8_t *bytes = cursor_take(c, 1, 8, what);
	return bytes ? load_u64(bytes, c->swap) : 0;
}

uint64_t cursor_long_uleb(struct cursor *c, const char *what);

static inline uint64_t cursor_uleb(struct cursor *c, const char *what)
{
	if (cursor_ok(c) && c->pos < c->size && c->data[c->pos] < 0x80)
		return c->data[c->pos++];
	return cursor_long_uleb(c, what);
}

// Takes the bytes up to a NUL, and the NUL.
struct span cursor_string(struct cursor *c, const char *what);

// Goes to an offset that the file gave.
bool cursor_seek(struct cursor *c, uint64_t offset, const char *what);

void cursor_skip_zeros(struct cursor *c);
