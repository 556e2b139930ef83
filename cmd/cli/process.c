#include "cli/cli.h"

#include "io/input.h"
#include "io/temporary.h"
#include <stdatomic.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <limits.h>
#include <malloc.h>

#define HUGE_HEAP (48 * MIB)
#endif

// All that ends the process here may run in a signal handler: no allocation, and no stdio.

static void say(const char *text)
{
	os_write(OS_STDERR, text, strlen(text));
}

// Only the first thread to get here returns.
static void clean_up_and_say(const char *subject, const char *rest)
{
	static atomic_flag has_begun = ATOMIC_FLAG_INIT;
	os_block_signals();
	if (atomic_flag_test_and_set(&has_begun))
		os_sleep_forever();
	temporary_remove_all();
	if (os_is_terminal(OS_STDERR))
		say("\r\033[K"); // The progress line may be there.
	say("error: ");
	say(subject);
	say(rest);
	say("\n");
}

static void on_exhaustion(void)
{
	clean_up_and_say("out of memory", "");
	_Exit(1);
}

static void on_signal(const char *name)
{
	clean_up_and_say(strcmp(name, "SIGINT") ? "stopped by " : "interrupted by ", name);
}

static void on_lost_page(const void *address)
{
	const char *path = input_mapped_at(address);
	char printable[1024] = "an input";
	for (size_t i = 0; path && i + 1 < sizeof printable && path[i]; i++) {
		printable[i] = (uint8_t)path[i] < ' ' ? (char)'?' : path[i];
		printable[i + 1] = 0;
	}
	clean_up_and_say(printable, ": truncated while it was being read, or its disk failed");
	_Exit(1);
}

// Each batch of inputs needs the scratch memory of the one before. By default glibc would hand
// it back to the system and fault it in again.
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, (int)(4 * MIB));
	mallopt(M_TRIM_THRESHOLD, (int)(2 * HUGE_HEAP));
	mallopt(M_TOP_PAD, (int)MIB);

	// Tables of a few megabytes live in the heap, where small pages cost them a tenth of a
	// merge in TLB misses. Its start stays as it is, so that a small run zeroes no huge page.
	mallopt(M_MMAP_MAX, 0);
	char *volatile heap = malloc(HUGE_HEAP);
	if (heap)
		os_advise_huge(heap + 2 * MIB - (uintptr_t)heap % MIB, HUGE_HEAP - 2 * MIB);
	free(heap);
	mallopt(M_MMAP_MAX, INT_MAX);
#endif
}

char **process_prepare(char **arguments)
{
	static const struct os_handlers handlers = {on_signal, on_lost_page};
	memory_on_exhaustion(on_exhaustion);
	keep_freed_memory();
	return os_start_program(arguments, &handlers);
}
