// Usage: [BINARY=PROGRAM] exhaustion PROFILE...
// Merges the profiles again and again, and has each allocation fail in turn. It is linked to the
// static library with --wrap for the four functions below, and a leak checker then tells whether
// all was given back.
#include <errno.h>
#include <proftool.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned long countdown;

static bool fails(void)
{
	return countdown ? --countdown == 0 : false;
}

#define WRAP(type, name, failure, parameters, arguments)              \
	type __real_##name parameters;                                \
	type __wrap_##name parameters                                 \
	{                                                             \
		return fails() ? (failure) : __real_##name arguments; \
	}

// clang-format off
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *block, size_t size), (block, size))
WRAP(int, posix_memalign, ENOMEM, (void **block, size_t unit, size_t size), (block, unit, size))
// clang-format on

static void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "it is not true that %s\n", what);
	exit(1);
}

static proftool_status merge_all(proftool_merge *merge, char **paths)
{
	for (; *paths; paths++) {
		proftool_profile *profile;
		proftool_status status = proftool_profile_open_path_with_binary(
			*paths, getenv("BINARY"), &profile, NULL);
		require(!status == !!profile, "only success gives a profile");
		if (status)
			return status;
		status = proftool_merge_add_profile(merge, profile, 2, NULL);
		proftool_profile_free(profile);
		if (status) {
			require(proftool_merge_write_path(merge, "sum", NULL) == status,
			        "a damaged sum is never written");
			return status;
		}
	}
	return proftool_merge_write_path(merge, "sum", NULL);
}

static int first_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);
	close(fd);
	return fd;
}

int main(int argc, char **argv)
{
	require(argc > 1, "there is a profile");
	int free_descriptor = first_free_descriptor();
	for (unsigned long failing = 1;; failing++) {
		countdown = failing;
		proftool_merge *merge;
		proftool_status status = proftool_merge_new(NULL, NULL, &merge, NULL);
		if (!status)
			status = merge_all(merge, argv + 1);
		proftool_merge_free(merge);
		require(first_free_descriptor() == free_descriptor, "no descriptor stays open");
		if (countdown) {
			require(!status && failing > 10, "it works with enough memory");
			return 0;
		}
		require(status == PROFTOOL_ERROR_MEMORY, "the status tells of memory");
		require(access("sum", F_OK), "a failure leaves no file");
	}
}
