#include "os/os.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <limits.h>
#include <malloc.h>
#endif

#define MIB (1 << 20)
#define HUGE_HEAP (48 * MIB)
#define NAMED(signal) {signal, #signal}

// The signals that end a process by default and can be caught, but for the real-time ones.
static const struct {
	int number;
	const char *name;
} fatal_signals[] = {
	NAMED(SIGHUP),    NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGTERM),
	NAMED(SIGUSR1),   NAMED(SIGUSR2), NAMED(SIGALRM), NAMED(SIGVTALRM),
	NAMED(SIGPROF),   NAMED(SIGXCPU), NAMED(SIGABRT), NAMED(SIGSEGV),
	NAMED(SIGILL),    NAMED(SIGFPE),  NAMED(SIGTRAP), NAMED(SIGSYS),
#ifdef __linux__
	NAMED(SIGIO),     NAMED(SIGPWR),
#endif
#ifdef SIGSTKFLT
	NAMED(SIGSTKFLT),
#endif
};
#define FATAL_SIGNALS (sizeof fatal_signals / sizeof *fatal_signals)

static const struct os_handlers *handlers;
static OS_THREAD_LOCAL sigset_t mask_before_blocking;

void os_block_signals(void)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask_before_blocking);
}

void os_unblock_signals(void)
{
	pthread_sigmask(SIG_SETMASK, &mask_before_blocking, NULL);
}

void os_sleep_forever(void)
{
	for (;;)
		pause();
}

// Dying by the signal itself tells a shell or make to stop as well.
static _Noreturn void die_by(int number)
{
	signal(number, SIG_DFL);
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	_exit(128 + number); // The first process of a container ignores its own signals.
}

void os_end_on_closed_pipe(void)
{
	die_by(SIGPIPE);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	const char *name = number == SIGBUS ? "SIGBUS" : "a real-time signal";
	for (size_t i = 0; i < FATAL_SIGNALS; i++)
		if (fatal_signals[i].number == number)
			name = fatal_signals[i].name;
	if (number == SIGBUS && (info->si_code == BUS_ADRERR || info->si_code == BUS_OBJERR))
		handlers->page_lost(info->si_addr);
	handlers->stopped(name);
	die_by(number);
}

// A signal that nohup ignores, or that a sanitizer or profiler handles, stays as it is.
static void catch_if_default(int number, const struct sigaction *action)
{
	struct sigaction old;
	if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
		sigaction(number, action, NULL);
}

static void catch_signals(void)
{
	struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < FATAL_SIGNALS; i++)
		catch_if_default(fatal_signals[i].number, &action);
#ifdef SIGRTMIN
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		catch_if_default(number, &action);
#endif
	sigaction(SIGBUS, &action, NULL);
	// The write then fails instead, and is reported with the name of its file.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

// Otherwise the output could get descriptor 2, and the warnings with it. The stand-ins are open
// the wrong way round, so that using them still fails.
static void occupy_closed_descriptors(void)
{
	for (int fd = OS_STDIN; fd <= OS_STDERR; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd == OS_STDIN ? O_WRONLY : O_RDONLY);
}

// Each batch of inputs needs the scratch memory of the one before. By default glibc would hand
// it back to the system and fault it in again.
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 4 * MIB);
	mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP);
	mallopt(M_TOP_PAD, MIB);

	// Tables of a few megabytes live in the heap, where small pages cost them a tenth of a
	// merge in TLB misses. Its start stays as it is, so that a small run zeroes no huge page.
	mallopt(M_MMAP_MAX, 0);
	char *volatile heap = malloc(HUGE_HEAP);
	if (heap)
		os_advise_huge(heap + (size_t)2 * MIB - (uintptr_t)heap % MIB, HUGE_HEAP - 2 * MIB);
	free(heap);
	mallopt(M_MMAP_MAX, INT_MAX);
#endif
}

char **os_start_program(char **arguments, const struct os_handlers *program_handlers)
{
	handlers = program_handlers;
	occupy_closed_descriptors();
	catch_signals();
	keep_freed_memory();
	return arguments;
}
