// process.c: how the process ends when the machine fails it.
#include "cli/cli.h"

#include "io/input.h"
#include "io/temporary.h"
#include <stdatomic.h>
#include <stdlib.h>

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

char **process_prepare(char **arguments)
{
	static const struct os_handlers handlers = {on_signal, on_lost_page};
	memory_on_exhaustion(on_exhaustion);
	return os_start_program(arguments, &handlers);
}
