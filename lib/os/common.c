// common.c: what is the same on every system. On Windows, libiberty has regex.h and fnmatch.h.
#include "os/internal.h"

#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>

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
	os_close(feed->fd);
	return NULL;
}

int os_run(const char *const *words, const void *input, size_t size,
           void (*take)(void *state, const char *bytes, size_t size), void *state)
{
	struct child child;
	if (!child_start(&child, words))
		return -1;
	struct feed feed = {child.input, input, size};
	os_thread feeder;
	bool is_fed = os_thread_start(&feeder, feed_child, &feed);
	if (!is_fed)
		os_close(child.input);
	char block[16384];
	for (ptrdiff_t got; is_fed && (got = os_read(child.output, block, sizeof block)) > 0;)
		take(state, block, (size_t)got);
	os_close(child.output);
	if (is_fed)
		os_thread_join(feeder);
	int status = child_wait(&child);
	errno = EAGAIN;
	return is_fed ? status : -1;
}

struct os_regex {
	regex_t compiled;
};

struct os_regex *os_regex_new(const char *pattern, char reason[OS_REGEX_REASON_SIZE])
{
	struct os_regex *regex = malloc(sizeof *regex);
	if (!regex)
		return NULL;
	int status = regcomp(&regex->compiled, pattern, REG_EXTENDED | REG_NOSUB);
	if (!status)
		return regex;
	regerror(status, &regex->compiled, reason, OS_REGEX_REASON_SIZE);
	free(regex);
	errno = status == REG_ESPACE ? ENOMEM : EINVAL;
	return NULL;
}

bool os_regex_matches(const struct os_regex *regex, const char *text)
{
	return !regexec(&regex->compiled, text, 0, NULL, 0);
}

void os_regex_free(struct os_regex *regex)
{
	if (regex)
		regfree(&regex->compiled);
	free(regex);
}

bool os_glob_matches(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, 0);
}
