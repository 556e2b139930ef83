// internal.h: what the files of lib/os share.
#pragma once
#include "os/os.h"

#define THREAD_STACK ((size_t)8 << 20)

// Neither macOS nor Windows takes any size in one read or write.
static inline size_t one_transfer(size_t size)
{
	const size_t largest = (size_t)1 << 30;
	return size < largest ? size : largest;
}

struct child {
	intptr_t process;
	int input, output; // Our ends of its standard streams.
};

bool child_start(struct child *child, const char *const *words);
int child_wait(const struct child *child); // Gives its exit status.

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// Sets errno from GetLastError if the call failed, and gives succeeded.
bool checked(bool succeeded);

// Their results are the caller's to free.
wchar_t *to_utf16(const char *text);
char *to_utf8(const wchar_t *text);

// It takes over the handle. -1 for INVALID_HANDLE_VALUE.
int descriptor_of(HANDLE handle);

// Tries again to delete the files that were mapped when they were removed.
void delete_leftovers(void);
#endif
