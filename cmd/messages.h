// messages.h: everything that goes to standard error.
#pragma once
#include "base/context.h"
#include "base/error.h"

// The listener of a struct context. A zeroed one is ready.
struct messages {
	bool gave_mismatch_advice;
};

void messages_listen(void *listener, enum warning_sort sort, const char *path, const char *text);
void messages_error(const struct error *err);
