// call.c: runs one call of the library, and turns its error into what proftool.h promises.
#include "api/internal.h"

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

struct attempt {
	void (*work)(void *state, struct error *err);
	void *state;
	proftool_error *error;
	proftool_status status;
};

static void attempt_work(void *shared)
{
	struct attempt *attempt = shared;
	struct error err = {0};
	attempt->work(attempt->state, &err);
	CLEANUP(buffer_free) struct buffer message = {0};
	if (err.code)
		error_describe(&err, &message);
	attempt->status = api_report(attempt->error, statuses[err.code], "%s",
	                             err.code ? buffer_string(&message) : "");
}

proftool_status api_run(struct memory_ledger *ledger, void (*work)(void *state, struct error *err),
                        void *state, proftool_error *error)
{
	struct attempt attempt = {work, state, error};
	return memory_try(ledger, attempt_work, &attempt) ? attempt.status
	                                                  : api_out_of_memory(error);
}
