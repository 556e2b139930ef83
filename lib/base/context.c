#include "base/context.h"

#include "base/buffer.h"

void context_warn(const struct context *context, enum warning_sort sort, const char *path,
                  const char *format, ...)
{
	if (!context->listen)
		return;
	CLEANUP(buffer_free) struct buffer text = {0};
	va_list args;
	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	context->listen(context->listener, sort, path, buffer_string(&text));
}
