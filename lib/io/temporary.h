// temporary.h: the files that must not outlive this process, in a list that a signal handler can
// walk. Signals belong to the whole process, so this list does too.
#pragma once
#include "base/common.h"

// Files that proftool makes beside a result have such names, and are never taken as inputs.
#define TEMPORARY_PREFIX ".proftool-"
#define SET_ASIDE_SUFFIX ".proftool-kept"

struct temporary {
	struct temporary *next, **link;
	char path[];
};

// Creates a file that does not exist yet, and lists it. NULL with errno set on failure.
struct temporary *temporary_create(const char *path, int *fd);

// Lists a file that exists.
struct temporary *temporary_adopt(const char *path);

// Takes it off the list and frees it. The file stays. NULL is allowed.
void temporary_forget(struct temporary *temporary);

// Lets no signal end the process while work runs. work may neither allocate nor touch the list.
bool temporary_without_signals(bool (*work)(void *state), void *state);

// Deletes every listed file. It is safe in a signal handler, and the process must end next: any
// thread that touches the list afterwards stops for good.
void temporary_remove_all(void);

bool temporary_is_own_name(const char *name);
