// status.h: turns the library's errors and warnings into what proftool.h promises.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "proftool.h"

// The context of a handle's work. Its pool stays NULL, since memory_try covers only one thread.
struct api_listener {
	struct context context;
	proftool_warning_handler *handler; // May be NULL.
	void *data;
};

// The listener must not move afterwards.
void api_listen(struct api_listener *listener, proftool_warning_handler *handler, void *data);

// Runs work, which sets err if it fails, and survives running out of memory. error may be NULL.
proftool_status api_run(void (*work)(void *state, struct error *err), void *state,
                        proftool_error *error);

// Both fill error, unless it is NULL, and return the status. Neither allocates.
PRINTF_LIKE(3, 4) proftool_status api_report(proftool_error *error, proftool_status status,
                                             const char *format, ...);
proftool_status api_out_of_memory(proftool_error *error);
