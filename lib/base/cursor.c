#include "base/cursor.h"

#include <inttypes.h>

uint64_t cursor_long_uleb(struct cursor *c, const char *what)
{
	// Most numbers end within three bytes, which need no check for overflow.
	if (cursor_ok(c) && cursor_left(c) >= 3) {
		const uint8_t *bytes = c->data + c->pos;
		uint32_t has_third = bytes[1] >> 7, third = bytes[2] & -has_third;
		if (bytes[0] >= 0x80 && third < 0x80) {
			c->pos += 2 + has_third;
			return (bytes[0] & 0x7fU) | (bytes[1] & 0x7fU) << 7 | third << 14;
		}
	}
	uint64_t value = 0;
	for (uint32_t shift = 0; cursor_ok(c); shift = MIN(shift + 7, 70)) {
		uint8_t byte = cursor_u8(c, what);
		uint64_t digit = byte & 0x7f;
		if (digit && (shift > 63 || digit << shift >> shift != digit))
			error_at_offset(c->err, c->pos - 1, "a number in %s passes 64 bits", what);
		else if (digit)
			value |= digit << shift;
		if (!(byte & 0x80))
			break;
	}
	return cursor_ok(c) ? value : 0;
}

struct span cursor_string(struct cursor *c, const char *what)
{
	const uint8_t *end = cursor_left(c) ? memchr(c->data + c->pos, 0, cursor_left(c)) : NULL;
	size_t length = end ? (size_t)(end - c->data) - c->pos : cursor_left(c);
	struct span text = cursor_span(c, (uint64_t)length + 1, what);
	text.size -= text.size > 0;
	return text;
}

bool cursor_seek(struct cursor *c, uint64_t offset, const char *what)
{
	if (offset > c->size)
		return error_at_offset(c->err, c->size,
		                       "truncated before %s, which should start at %" PRIu64, what,
		                       offset);
	c->pos = (size_t)offset;
	return cursor_ok(c);
}

void cursor_skip_zeros(struct cursor *c)
{
	while (c->pos < c->size && !c->data[c->pos])
		c->pos++;
}
