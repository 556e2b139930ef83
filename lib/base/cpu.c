#include "base/pool.h"

#include "base/buffer.h"
#include "os/os.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

// Empty if the file is absent.
static struct span read_setting(const char *folder, const char *name, char *room, size_t size)
{
	CLEANUP(buffer_free) struct buffer path = {0};
	buffer_printf(&path, "%s/%s", folder, name);
	int fd = os_open(buffer_string(&path), OS_READ);
	if (fd < 0)
		return span_of("");
	ptrdiff_t got = os_read(fd, room, size);
	os_close(fd);
	return span_trim((struct span){room, got > 0 ? (size_t)got : 0});
}

static size_t quota_of_folder(const char *folder)
{
	char first[64], second[64];
	struct span period = read_setting(folder, "cpu.max", first, sizeof first), quota;
	if (!span_split(&period, ' ', &quota)) {
		quota = read_setting(folder, "cpu.cfs_quota_us", first, sizeof first);
		period = read_setting(folder, "cpu.cfs_period_us", second, sizeof second);
	}
	uint64_t allowed, each; // "max" and "-1" mean no limit, and are no decimals.
	if (!span_to_decimal(quota, &allowed) || !span_to_decimal(period, &each) || !allowed ||
	    !each)
		return SIZE_MAX;
	return (size_t)MIN((allowed - 1) / each + 1, SIZE_MAX);
}

size_t cpu_quota(const char *root, const char *group)
{
	CLEANUP(buffer_free) struct buffer folder = {0};
	buffer_put_string(&folder, root);
	size_t lowest = quota_of_folder(root);
	for (struct span rest = span_of(group), step; rest.size;) {
		span_split(&rest, '/', &step);
		if (!step.size)
			continue;
		buffer_put_char(&folder, '/');
		buffer_put_span(&folder, step);
		size_t quota = quota_of_folder(buffer_string(&folder));
		lowest = MIN(lowest, quota);
	}
	return lowest;
}

// Each line of /proc/self/cgroup is ID:CONTROLLERS:GROUP. Version 2 lists no controllers.
static size_t own_quota(void)
{
	char room[4096];
	size_t lowest = SIZE_MAX;
	for (struct span rest = read_setting("/proc/self", "cgroup", room, sizeof room);
	     rest.size;) {
		struct span line, id, controllers;
		span_split(&rest, '\n', &line);
		span_split(&line, ':', &id);
		span_split(&line, ':', &controllers);
		bool version_1 = span_equal(controllers, span_of("cpu")) ||
		                 span_starts_with(controllers, span_of("cpu,"));
		if (controllers.size && !version_1)
			continue;
		CLEANUP(buffer_free) struct buffer group = {0};
		buffer_put_span(&group, line);
		size_t quota = cpu_quota(version_1 ? CGROUP_ROOT "/cpu" : CGROUP_ROOT,
		                         buffer_string(&group));
		lowest = MIN(lowest, quota);
	}
	return lowest;
}

size_t cpu_count(void)
{
	size_t cpus = os_cpu_count(), quota = own_quota();
	return MIN(cpus, quota);
}
