// Merges profiles, and prints the counts of each function in the sum, and whether it ran.
//   cc sum.c $(pkg-config --cflags --libs proftool) -o sum
//   ./sum total.profdata *.profraw
#include <inttypes.h>
#include <proftool.h>
#include <stdio.h>

#define SHOWN_COUNTS 8

static void warn(void *data, const char *message)
{
	fprintf((FILE *)data, "warning: %s\n", message);
}

// A bad input leaves no trace in the sum, so the others can still be added.
static void add_file(proftool_merge *merge, const char *path)
{
	proftool_profile *profile;
	proftool_error error;
	if (proftool_profile_open_path(path, &profile, &error) ||
	    proftool_merge_add_profile(merge, profile, 1, &error))
		fprintf(stderr, "skipped: %s\n", error.message);
	proftool_profile_free(profile);
}

static void print_function(const proftool_function *function)
{
	uint64_t counts[SHOWN_COUNTS];
	size_t total = proftool_function_counts(function, counts, SHOWN_COUNTS);
	printf("%s %#" PRIx64 ":", proftool_function_name(function),
	       proftool_function_hash(function));
	for (size_t i = 0; i < total && i < SHOWN_COUNTS; i++)
		printf(" %" PRIu64, counts[i]);
	fputs(total > SHOWN_COUNTS ? " ..." : "", stdout);
	uint64_t calls;
	if (!proftool_function_ran(function))
		puts(" (never ran)");
	else if (proftool_function_entry_count(function, &calls))
		printf(" (calls: %" PRIu64 ")\n", calls);
	else
		puts(" (ran)");
}

static proftool_status print_sum(proftool_merge *merge, proftool_error *error)
{
	const void *data;
	size_t size;
	proftool_profile *sum;
	if (proftool_merge_write_buffer(merge, &data, &size, error) ||
	    proftool_profile_open_buffer(data, size, &sum, error))
		return error->status;
	for (size_t i = 0; i < proftool_profile_num_functions(sum); i++)
		print_function(proftool_profile_function(sum, i));
	proftool_profile_free(sum);
	return PROFTOOL_OK;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("Usage: sum OUTPUT INPUT...\n", stderr);
		return 1;
	}
	proftool_merge *merge;
	proftool_error error;
	if (!proftool_merge_new(warn, stderr, &merge, &error)) {
		for (int i = 2; i < argc; i++)
			add_file(merge, argv[i]);
		if (!proftool_merge_write_path(merge, argv[1], &error))
			print_sum(merge, &error);
	}
	proftool_merge_free(merge);
	if (error.status)
		fprintf(stderr, "error: %s\n", error.message);
	return error.status != PROFTOOL_OK;
}
