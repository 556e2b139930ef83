#include "base/context.h"

#include "base/buffer.h"

PRINTF_LIKE(4, 0) static void warn(const struct context *context, enum warning_sort sort,
                                   const char *path, const char *format, va_list args)
{
	if (!context->listen)
		return;
	CLEANUP(buffer_free) struct buffer text = {0};
	buffer_vprintf(&text, format, args);
	context->listen(context->listener, sort, path, buffer_string(&text));
}

void context_warn(const struct context *context, enum warning_sort sort, const char *path,
                  const char *format, ...)
{
	va_list args;
	va_start(args, format);
	warn(context, sort, path, format, args);
	va_end(args);
}

static void record_loss(struct losses *losses, enum warning_sort sort, const char *path)
{
	if (!path && sort == WARNING_GENERAL)
		losses->by_option = true;
	else if (!path)
		losses->by_mismatch = true;
	else if (!losses->paths.count || losses->paths.items[losses->paths.count - 1] != path)
		*vector_push(&losses->paths) = path;
}

void context_lose(const struct context *context, enum warning_sort sort, const char *path,
                  const char *format, ...)
{
	if (context->losses && sort != WARNING_OVERFLOW)
		record_loss(context->losses, sort, path);
	va_list args;
	va_start(args, format);
	warn(context, sort, path, format, args);
	va_end(args);
}

void context_lose_parts(const struct context *context, uint32_t parts, const char *format, ...)
{
	context_lose_quietly(context, parts);
	va_list args;
	va_start(args, format);
	warn(context, WARNING_GENERAL, NULL, format, args);
	va_end(args);
}

void context_lose_quietly(const struct context *context, uint32_t parts)
{
	if (!context->losses)
		return;
	context->losses->parts |= parts;
	context->losses->by_option |= !parts;
}
