#include "os/os.h"

#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct os_regex {
	regex_t compiled;
};

const char *os_find_bytes(const char *text, size_t size, const char *part, size_t part_size)
{
	return memmem(text, size, part, part_size);
}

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
