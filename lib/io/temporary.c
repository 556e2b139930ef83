#include "io/temporary.h"

#include "base/memory.h"
#include "base/span.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static struct temporary *first;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint visitors;
static atomic_bool ending;

// A visitor takes no signals, so a handler can wait for all of them to leave.
static void enter(sigset_t *old)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, old);
	atomic_fetch_add(&visitors, 1);
	if (!atomic_load(&ending))
		return;
	atomic_fetch_sub(&visitors, 1);
	for (;;)
		pause();
}

static void leave(const sigset_t *old)
{
	atomic_fetch_sub(&visitors, 1);
	pthread_sigmask(SIG_SETMASK, old, NULL);
}

static struct temporary *new_entry(const char *path)
{
	size_t size = strlen(path) + 1;
	struct temporary *entry = memory_alloc(1, sizeof *entry + size);
	memcpy(entry->path, path, size);
	return entry;
}

static void insert(struct temporary *entry)
{
	pthread_mutex_lock(&list_lock);
	entry->next = first;
	entry->link = &first;
	if (first)
		first->link = &entry->next;
	first = entry;
	pthread_mutex_unlock(&list_lock);
}

struct temporary *temporary_create(const char *path, int *fd)
{
	struct temporary *entry = new_entry(path);
	sigset_t old;
	enter(&old);
	*fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int reason = errno;
	if (*fd >= 0)
		insert(entry);
	leave(&old);
	if (*fd >= 0)
		return entry;
	free(entry);
	errno = reason;
	return NULL;
}

struct temporary *temporary_adopt(const char *path)
{
	struct temporary *entry = new_entry(path);
	sigset_t old;
	enter(&old);
	insert(entry);
	leave(&old);
	return entry;
}

void temporary_forget(struct temporary *temporary)
{
	if (!temporary)
		return;
	sigset_t old;
	enter(&old);
	pthread_mutex_lock(&list_lock);
	*temporary->link = temporary->next;
	if (temporary->next)
		temporary->next->link = temporary->link;
	pthread_mutex_unlock(&list_lock);
	leave(&old);
	free(temporary);
}

void temporary_remove_all(void)
{
	atomic_store(&ending, true);
	while (atomic_load(&visitors))
		sched_yield();
	for (const struct temporary *entry = first; entry; entry = entry->next)
		unlink(entry->path);
}

bool temporary_is_own_name(const char *name)
{
	struct span text = span_of(name);
	return span_starts_with(text, span_of(TEMPORARY_PREFIX)) ||
	       span_ends_with(text, span_of(SET_ASIDE_SUFFIX));
}
