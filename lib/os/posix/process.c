#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THREAD_STACK ((size_t)8 << 20)
#define HUGE_PAGE ((size_t)2 << 20)

extern char **environ;

void *os_alloc_huge(size_t size)
{
	void *block;
	return posix_memalign(&block, HUGE_PAGE, size) ? NULL : block;
}

void os_advise_huge(void *start, size_t size)
{
#ifdef MADV_HUGEPAGE
	size_t lead = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
	madvise((char *)start - lead, size + lead, MADV_HUGEPAGE);
#else
	(void)start;
	(void)size;
#endif
}

void os_mutex_lock(os_mutex *mutex)
{
	pthread_mutex_lock(mutex);
}

void os_mutex_unlock(os_mutex *mutex)
{
	pthread_mutex_unlock(mutex);
}

void os_condition_wait(os_condition *condition, os_mutex *mutex)
{
	pthread_cond_wait(condition, mutex);
}

void os_condition_wake_all(os_condition *condition)
{
	pthread_cond_broadcast(condition);
}

bool os_thread_start(os_thread *thread, void *(*run)(void *state), void *state)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	int reason = pthread_create(thread, &attributes, run, state);
	pthread_attr_destroy(&attributes);
	errno = reason;
	return !reason;
}

void os_thread_join(os_thread thread)
{
	pthread_join(thread, NULL);
}

void os_yield(void)
{
	sched_yield();
}

size_t os_cpu_count(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;
	if (!sched_getaffinity(0, sizeof allowed, &allowed))
		return (size_t)CPU_COUNT(&allowed);
#endif
	long online = sysconf(_SC_NPROCESSORS_ONLN);
	return online > 0 ? (size_t)online : 1;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = {0};
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t os_wall_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t os_cpu_ns(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

uint64_t os_thread_cpu_ns(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_process_id(void)
{
	return (uint64_t)getpid();
}

static bool open_pipe(int ends[2])
{
	return !pipe(ends) && !fcntl(ends[0], F_SETFD, FD_CLOEXEC) &&
	       !fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static bool spawn(const char *const *words, int input, int output, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, OS_STDIN);
	posix_spawn_file_actions_adddup2(&actions, output, OS_STDOUT);
	int reason = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	errno = reason;
	return !reason;
}

struct feed {
	int fd;
	const void *bytes;
	size_t size;
};

// On a thread of its own, since the child may print before it has read everything.
static void *feed_child(void *state)
{
	const struct feed *feed = state;
	os_write(feed->fd, feed->bytes, feed->size);
	close(feed->fd);
	return NULL;
}

int os_run(const char *const *words, const void *input, size_t size,
           void (*take)(void *state, const char *bytes, size_t size), void *state)
{
	int to_child[2] = {-1, -1}, from_child[2] = {-1, -1}, status = 0;
	pid_t child = 0;
	bool has_started = open_pipe(to_child) && open_pipe(from_child) &&
	                   spawn(words, to_child[0], from_child[1], &child);
	struct feed feed = {to_child[1], input, size};
	os_thread feeder;
	bool is_fed = has_started && os_thread_start(&feeder, feed_child, &feed);
	int reason = errno;
	close(to_child[0]);
	close(from_child[1]);
	if (!is_fed)
		close(to_child[1]);
	char block[16384];
	for (ptrdiff_t got; is_fed && (got = os_read(from_child[0], block, sizeof block)) > 0;)
		take(state, block, (size_t)got);
	close(from_child[0]);
	if (is_fed)
		os_thread_join(feeder);
	if (has_started)
		waitpid(child, &status, 0);
	errno = reason;
	return !is_fed ? -1 : WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
