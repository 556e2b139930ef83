#include "io/temporary.h"

#include "base/memory.h"
#include "base/span.h"
#include "os/os.h"
#include <errno.h>
#include <stdatomic.h>

static struct temporary *first;
static os_mutex list_lock = OS_MUTEX_INIT;
static atomic_uint changing_threads;
static atomic_bool is_ending;

// Signals are blocked during a change, so the handler never sees the list half changed: it runs on
// another thread, and waits.
static void begin_change(void)
{
	os_block_signals();
	atomic_fetch_add(&changing_threads, 1);
	if (!atomic_load(&is_ending))
		return;
	atomic_fetch_sub(&changing_threads, 1);
	os_sleep_forever();
}

static void end_change(void)
{
	atomic_fetch_sub(&changing_threads, 1);
	os_unblock_signals();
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
	os_mutex_lock(&list_lock);
	entry->next = first;
	entry->link = &first;
	if (first)
		first->link = &entry->next;
	first = entry;
	os_mutex_unlock(&list_lock);
}

struct temporary *temporary_create(const char *path, int *fd)
{
	struct temporary *entry = new_entry(path);
	begin_change();
	*fd = os_open(path, OS_CREATE);
	int reason = errno;
	if (*fd >= 0)
		insert(entry);
	end_change();
	if (*fd >= 0)
		return entry;
	memory_free(entry);
	errno = reason;
	return NULL;
}

struct temporary *temporary_adopt(const char *path)
{
	struct temporary *entry = new_entry(path);
	begin_change();
	insert(entry);
	end_change();
	return entry;
}

void temporary_forget(struct temporary *temporary)
{
	if (!temporary)
		return;
	begin_change();
	os_mutex_lock(&list_lock);
	*temporary->link = temporary->next;
	if (temporary->next)
		temporary->next->link = temporary->link;
	os_mutex_unlock(&list_lock);
	end_change();
	memory_free(temporary);
}

bool temporary_without_signals(bool (*work)(void *state), void *state)
{
	begin_change();
	bool done = work(state);
	end_change();
	return done;
}

void temporary_remove_all(void)
{
	atomic_store(&is_ending, true);
	while (atomic_load(&changing_threads))
		os_yield();
	for (const struct temporary *entry = first; entry; entry = entry->next)
		os_remove(entry->path);
}

bool temporary_is_own_name(const char *name)
{
	struct span text = span_of(name);
	return span_starts_with(text, span_of(TEMPORARY_PREFIX)) ||
	       span_ends_with(text, span_of(SET_ASIDE_SUFFIX));
}
