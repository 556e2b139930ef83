#include "api/status.h"

#include "base/buffer.h"
#include "base/common.h"
#include <stdio.h>

static const proftool_status statuses[] = {
	[ERROR_NONE] = PROFTOOL_OK,
	[ERROR_IO] = PROFTOOL_ERROR_IO,
	[ERROR_MALFORMED] = PROFTOOL_ERROR_MALFORMED,
	[ERROR_UNSUPPORTED] = PROFTOOL_ERROR_UNSUPPORTED,
	[ERROR_INCOMPATIBLE] = PROFTOOL_ERROR_INCOMPATIBLE,
	[ERROR_USAGE] = PROFTOOL_ERROR_USAGE,
};

const char *proftool_version(void)
{
	return PROFTOOL_VERSION_STRING;
}

proftool_status api_report(proftool_error *error, proftool_status status, const char *format, ...)
{
	if (!error)
		return status;
	va_list args;
	va_start(args, format);
	vsnprintf(error->message, sizeof error->message, format, args);
	va_end(args);
	return error->status = status;
}

proftool_status api_out_of_memory(proftool_error *error)
{
	return api_report(error, PROFTOOL_ERROR_MEMORY, "out of memory");
}

static void on_warning(void *shared, enum warning_sort sort, const char *path, const char *text)
{
	struct api_listener *listener = shared;
	if (listener->handler && sort != WARNING_NOTE) {
		CLEANUP(buffer_free) struct buffer message = {0};
		buffer_printf(&message, "%s%s%s", path ? path : "", path ? ": " : "", text);
		listener->handler(listener->data, buffer_string(&message));
	}
}

void api_listen(struct api_listener *listener, proftool_warning_handler *handler, void *data)
{
	*listener =
		(struct api_listener){{.listen = on_warning, .listener = listener}, handler, data};
}

struct attempt {
	void (*work)(void *state, struct error *err);
	void *state;
	struct error err;
	struct buffer message;
};

static void attempt_work(void *shared)
{
	struct attempt *attempt = shared;
	attempt->work(attempt->state, &attempt->err);
}

static void describe_failure(void *shared)
{
	struct attempt *attempt = shared;
	error_describe(&attempt->err, &attempt->message);
	buffer_string(&attempt->message);
}

proftool_status api_run(void (*work)(void *state, struct error *err), void *state,
                        proftool_error *error)
{
	struct attempt attempt = {work, state};
	if (!memory_try(NULL, attempt_work, &attempt))
		return api_out_of_memory(error);
	proftool_status status = statuses[attempt.err.code];
	if (!status)
		return api_report(error, status, "%s", "");
	bool described = memory_try(NULL, describe_failure, &attempt);
	api_report(error, status, "%s", described ? attempt.message.data : attempt.err.cause);
	buffer_free(&attempt.message);
	return status;
}
