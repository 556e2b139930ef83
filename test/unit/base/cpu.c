#include "base/pool.h"
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");
	cr_assert(file);
	fputs(text, file);
	fclose(file);
}

Test(cpu, the_lowest_quota_above_a_group_holds)
{
	char root[] = "/tmp/proftool-cgroup-XXXXXX";
	cr_assert(mkdtemp(root) && !chdir(root) && !mkdir("ci", 0700) && !mkdir("ci/job", 0700));
	put_file("cpu.max", "max 100000\n");
	cr_expect_eq(cpu_quota(root, "/ci/job"), SIZE_MAX);
	put_file("ci/cpu.max", "250000 100000\n");
	cr_expect_eq(cpu_quota(root, "/ci/job"), 3);
	put_file("ci/job/cpu.cfs_quota_us", "150000\n");
	put_file("ci/job/cpu.cfs_period_us", "100000\n");
	cr_expect_eq(cpu_quota(root, "/ci/job"), 2);
	const char *made[] = {"ci/job/cpu.cfs_quota_us",
	                      "ci/job/cpu.cfs_period_us",
	                      "ci/job",
	                      "ci/cpu.max",
	                      "ci",
	                      "cpu.max",
	                      root};
	for (size_t i = 0; i < COUNT_OF(made); i++)
		cr_expect_eq(remove(made[i]), 0);
}
