#include "base/error.h"

#include "base/buffer.h"
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(5, 0) static void record(struct error *err, enum error_code code,
                                     enum error_place place, uint64_t position, const char *format,
                                     va_list args)
{
	if (err->code)
		return;
	err->code = code;
	err->place = place;
	err->position = position;
	vsnprintf(err->cause, sizeof err->cause, format, args);
}

bool error_set(struct error *err, enum error_code code, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	record(err, code, PLACE_NONE, 0, format, args);
	va_end(args);
	return false;
}

bool error_about(struct error *err, const char *path, enum error_code code, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	record(err, code, PLACE_NONE, 0, format, args);
	va_end(args);
	return error_in_file(err, path);
}

bool error_at_offset(struct error *err, uint64_t offset, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	record(err, ERROR_MALFORMED, PLACE_OFFSET, offset, format, args);
	va_end(args);
	return false;
}

bool error_at_line(struct error *err, uint64_t line, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	record(err, ERROR_MALFORMED, PLACE_LINE, line, format, args);
	va_end(args);
	return false;
}

bool error_from_errno(struct error *err, const char *path, const char *action)
{
	if (err->code)
		return false;
	err->path = path;
	err->system_code = errno;
	return error_set(err, ERROR_IO, "cannot %s: %s", action, strerror(errno));
}

bool error_in_file(struct error *err, const char *path)
{
	if (!err->path)
		err->path = path;
	return false;
}

bool error_copy(struct error *err, const struct error *from)
{
	if (!err->code) {
		const char *path = err->path;
		*err = *from;
		error_in_file(err, path);
	}
	return false;
}

void error_describe(const struct error *err, struct buffer *out)
{
	if (err->path && err->place == PLACE_LINE)
		buffer_printf(out, "%s:%" PRIu64 ": ", err->path, err->position);
	else if (err->path)
		buffer_printf(out, "%s: ", err->path);
	else if (err->place == PLACE_LINE)
		buffer_printf(out, "line %" PRIu64 ": ", err->position);
	if (err->place == PLACE_OFFSET)
		buffer_printf(out, "offset %" PRIu64 ": ", err->position);
	buffer_put_string(out, err->cause);
}
