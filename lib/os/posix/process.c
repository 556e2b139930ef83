#include "os/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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

const char *os_find_bytes(const char *text, size_t size, const char *part, size_t part_size)
{
	return memmem(text, size, part, part_size);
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

char *os_variable(const char *name)
{
	const char *value = getenv(name);
	return value ? strdup(value) : NULL;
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

bool child_start(struct child *child, const char *const *words)
{
	int input[2] = {-1, -1}, output[2] = {-1, -1};
	pid_t process = 0;
	bool has_started = open_pipe(input) && open_pipe(output) &&
	                   spawn(words, input[0], output[1], &process);
	*child = (struct child){process, input[1], output[0]};
	int reason = errno;
	close(input[0]);
	close(output[1]);
	if (!has_started) {
		close(input[1]);
		close(output[0]);
	}
	errno = reason;
	return has_started;
}

int child_wait(const struct child *child)
{
	int status = 0;
	waitpid((pid_t)child->process, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
