#include "base/buffer.h"

#include <stdio.h>

void buffer_grow(struct buffer *out, size_t more)
{
	if (more >= PTRDIFF_MAX - out->size)
		memory_exhausted();
	out->data = memory_grow(out->data, &out->capacity, MAX(out->size + more + 1, 256), 1);
}

void buffer_put_uleb(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_put_char(out, (char)(value | 0x80));
	buffer_put_char(out, (char)value);
}

void buffer_put_long_decimal(struct buffer *out, uint64_t value)
{
	size_t digits = 1;
	for (uint64_t rest = value; rest >= 10; rest /= 10)
		digits++;
	char *start = buffer_extend(out, digits);
	for (; digits; value /= 10)
		start[--digits] = (char)('0' + value % 10);
}

void buffer_put_hex(struct buffer *out, struct span bytes)
{
	static const char digits[] = "0123456789abcdef";
	for (size_t i = 0; i < bytes.size; i++) {
		buffer_put_char(out, digits[(uint8_t)bytes.data[i] >> 4]);
		buffer_put_char(out, digits[bytes.data[i] & 15]);
	}
}

void buffer_vprintf(struct buffer *out, const char *format, va_list args)
{
	va_list again;
	va_copy(again, args);
	char *end = buffer_extend(out, 0);
	size_t room = out->capacity - out->size;
	int length = vsnprintf(end, room, format, args);
	if (length < 0)
		memory_exhausted();
	end = buffer_extend(out, (size_t)length);
	if ((size_t)length >= room)
		vsnprintf(end, (size_t)length + 1, format, again);
	va_end(again);
}

void buffer_printf(struct buffer *out, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	buffer_vprintf(out, format, args);
	va_end(args);
}

const char *buffer_string(struct buffer *out)
{
	*buffer_extend(out, 0) = '\0';
	return out->data;
}

void buffer_free(struct buffer *out)
{
	memory_free(out->data);
	*out = (struct buffer){0};
}
