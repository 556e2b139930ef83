#include "cli/process.h"

#include "base/memory.h"
#include "io/temporary.h"
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_HEAP (48 * MIB)
#endif

// All that ends the process here may run in a signal handler: no allocation, and no stdio.

static void say(const char *text)
{
	ssize_t ignored = write(STDERR_FILENO, text, strlen(text));
	(void)ignored;
}

// Only the first thread to get here returns.
static void begin_the_end(void)
{
	static atomic_flag begun = ATOMIC_FLAG_INIT;
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	while (atomic_flag_test_and_set(&begun))
		pause();
	temporary_remove_all();
	if (isatty(STDERR_FILENO))
		say("\r\033[K"); // The progress line may be there.
}

static void end_without_memory(void)
{
	begin_the_end();
	say("error: out of memory\n");
	_exit(1);
}

// It ends by the signal itself, which tells a shell or make to stop as well.
static void end_on_request(int number)
{
	begin_the_end();
	say(number == SIGINT    ? "error: interrupted by SIGINT\n"
	    : number == SIGTERM ? "error: stopped by SIGTERM\n"
	    : number == SIGHUP  ? "error: stopped by SIGHUP\n"
	                        : "error: stopped at the limit of CPU time\n");
	signal(number, SIG_DFL);
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	_exit(128 + number); // The first process of a container is deaf to its own signals.
}

static bool read_line(int fd, char *line, size_t capacity)
{
	size_t size = 0;
	for (char c; read(fd, &c, 1) == 1 && c != '\n';)
		if (size + 1 < capacity)
			line[size++] = (char)((uint8_t)c < ' ' ? '?' : c);
	line[size] = 0;
	return size > 0;
}

// Asking the kernel now spares every input a registration beforehand.
static const char *file_mapped_at(uintptr_t address)
{
	static char line[PATH_MAX + 128];
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && read_line(fd, line, sizeof line)) {
		char *rest;
		if (address >= strtoull(line, &rest, 16) && address < strtoull(rest + 1, NULL, 16))
			return strchr(line, '/');
	}
	return NULL;
}

static void end_on_vanished_page(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	begin_the_end();
	const char *path = file_mapped_at((uintptr_t)info->si_addr);
	say("error: ");
	say(path ? path : "an input");
	say(": truncated while it was being read, or its disk failed\n");
	_exit(1);
}

static void handle_signals(void)
{
	static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
	struct sigaction action = {.sa_handler = end_on_request}, old;
	for (size_t i = 0; i < COUNT_OF(requests); i++)
		if (!sigaction(requests[i], NULL, &old) &&
		    old.sa_handler != SIG_IGN) // As by nohup.
			sigaction(requests[i], &action, NULL);
	action = (struct sigaction){.sa_sigaction = end_on_vanished_page, .sa_flags = SA_SIGINFO};
	sigaction(SIGBUS, &action, NULL);
	// The write then fails instead, and is reported with the name of its file.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

// Otherwise the output could get descriptor 2, and the warnings with it. The stand-ins are open
// the wrong way round, so that using them still fails.
static void occupy_closed_descriptors(void)
{
	struct pollfd standard[] = {{STDIN_FILENO}, {STDOUT_FILENO}, {STDERR_FILENO}};
	poll(standard, COUNT_OF(standard), 0);
	for (size_t i = 0; i < COUNT_OF(standard); i++)
		if (standard[i].revents & POLLNVAL)
			open("/dev/null", i ? O_RDONLY : O_WRONLY);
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
		madvise(heap + MIB - (uintptr_t)heap % MIB + MIB, HUGE_HEAP - 2 * MIB,
		        MADV_HUGEPAGE);
	free(heap);
	mallopt(M_MMAP_MAX, INT_MAX);
#endif
}

void process_prepare(void)
{
	memory_on_exhaustion(end_without_memory);
	keep_freed_memory();
	occupy_closed_descriptors();
	handle_signals();
}
