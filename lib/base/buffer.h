// buffer.h: growable bytes, for text and binary output alike. A zeroed buffer is empty.
#pragma once
#include "base/memory.h"
#include "base/span.h"
#include <stdarg.h>

struct buffer {
	char *data;
	size_t size, capacity;
	bool big_endian; // The byte order of buffer_put_u16, _u32 and _u64.
};

void buffer_grow(struct buffer *out, size_t more);

// Appends size uninitialised bytes and gives their address.
static inline char *buffer_extend(struct buffer *out, size_t size)
{
	if (size >= out->capacity - out->size)
		buffer_grow(out, size);
	out->size += size;
	return out->data + out->size - size;
}

static inline void buffer_put(struct buffer *out, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_extend(out, size), bytes, size);
}

static inline void buffer_put_span(struct buffer *out, struct span text)
{
	buffer_put(out, text.data, text.size);
}

static inline void buffer_put_string(struct buffer *out, const char *string)
{
	buffer_put(out, string, strlen(string));
}

static inline void buffer_put_char(struct buffer *out, char c)
{
	*buffer_extend(out, 1) = c;
}

static inline void buffer_put_repeated(struct buffer *out, char c, size_t count)
{
	memset(buffer_extend(out, count), c, count);
}

static inline void buffer_put_u16(struct buffer *out, uint16_t value)
{
	store_u16(buffer_extend(out, 2), value, out->big_endian != HOST_IS_BIG_ENDIAN);
}

static inline void buffer_put_u32(struct buffer *out, uint32_t value)
{
	store_u32(buffer_extend(out, 4), value, out->big_endian != HOST_IS_BIG_ENDIAN);
}

static inline void buffer_put_u64(struct buffer *out, uint64_t value)
{
	store_u64(buffer_extend(out, 8), value, out->big_endian != HOST_IS_BIG_ENDIAN);
}

// Overwrites a u64 that was put earlier.
static inline void buffer_patch_u64(struct buffer *out, size_t offset, uint64_t value)
{
	store_u64(out->data + offset, value, out->big_endian != HOST_IS_BIG_ENDIAN);
}

static inline struct span buffer_span(const struct buffer *out)
{
	return (struct span){out->data, out->size};
}

void buffer_put_uleb(struct buffer *out, uint64_t value);

#define EIGHT_DIGITS 100000000

// The eight digits of a number below EIGHT_DIGITS as bytes, the first one lowest. Each step halves
// every group of digits at once, with a multiplication for the division.
static inline uint64_t decimal_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t high = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
	uint64_t twos = high | (fours - high * 100) << 16;
	high = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
	return high | (twos - high * 10) << 8;
}

void buffer_put_long_decimal(struct buffer *out, uint64_t value);

// Reports are mostly numbers of mixed lengths, so it has no branch on the length.
static inline void buffer_put_decimal(struct buffer *out, uint64_t value)
{
	if (value >= EIGHT_DIGITS) {
		buffer_put_long_decimal(out, value);
		return;
	}
	uint64_t digits = decimal_digits((uint32_t)value);
	size_t zeros = (size_t)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
	char *end = buffer_extend(out, 8);
	out->size -= zeros;
	store_u64(end, digits >> 8 * zeros | UINT64_C(0x3030303030303030), HOST_IS_BIG_ENDIAN);
}

// Two lower-case digits for each byte.
void buffer_put_hex(struct buffer *out, struct span bytes);

PRINTF_LIKE(2, 3) void buffer_printf(struct buffer *out, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vprintf(struct buffer *out, const char *format, va_list args);

// The content as a C string, valid until the next change.
const char *buffer_string(struct buffer *out);

void buffer_free(struct buffer *out);
