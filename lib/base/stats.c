#include "base/stats.h"

#include "os/os.h"
#include <inttypes.h>

struct stopwatch {
	struct activity activity;
	uint64_t cpu_ns, wall_ns; // When that began.
	bool keeps_wall_time;
};

static OS_THREAD_LOCAL struct stopwatch own;

void stats_start(struct stats *stats)
{
	*stats = (struct stats){0};
	own = (struct stopwatch){{stats}, os_thread_cpu_ns(), os_wall_ns(), true};
}

struct activity stats_activity(void)
{
	return own.activity;
}

struct activity stats_switch(struct activity next)
{
	struct activity last = own.activity;
	own.activity = next;
	if (last.stats == next.stats &&
	    (!last.stats || (last.phase == next.phase && last.mode == next.mode)))
		return last;
	uint64_t cpu_ns = os_thread_cpu_ns(), wall_ns = os_wall_ns();
	if (last.stats) {
		struct phase_stats *phase = &last.stats->phases[last.phase];
		phase->cpu_ns += last.mode == WORK_WAITING ? 0 : cpu_ns - own.cpu_ns;
		phase->serial_ns += last.mode == WORK_SERIAL ? cpu_ns - own.cpu_ns : 0;
		if (own.keeps_wall_time)
			phase->wall_ns += wall_ns - own.wall_ns;
	}
	own.cpu_ns = cpu_ns;
	own.wall_ns = wall_ns;
	return last;
}

struct activity stats_set_phase(enum phase phase)
{
	return stats_switch((struct activity){own.activity.stats, phase, own.activity.mode});
}

struct activity stats_set_mode(enum work_mode mode)
{
	return stats_switch((struct activity){own.activity.stats, own.activity.phase, mode});
}

void stats_add_bytes(enum phase phase, uint64_t bytes)
{
	if (own.activity.stats)
		own.activity.stats->phases[phase].bytes += bytes;
}

static void put_row(struct buffer *out, const char *name, const struct phase_stats *row)
{
	buffer_printf(out, "%-6s %10.1f %10.1f %14.1f %13" PRIu64 "\n", name,
	              (double)row->wall_ns / 1e6, (double)row->cpu_ns / 1e6,
	              (double)row->serial_ns / 1e6, (uint64_t)row->bytes);
}

void stats_report(struct buffer *out)
{
	static const char *const names[PHASES] = {"find", "read", "add", "finish", "write"};
	const struct stats *stats = stats_switch((struct activity){0}).stats;
	if (!stats)
		return;
	struct phase_stats total = {0};
	buffer_printf(out, "%-6s %10s %10s %14s %13s\n", "phase", "wall ms", "CPU ms",
	              "one-thread ms", "bytes");
	for (size_t i = 0; i < PHASES; i++) {
		const struct phase_stats *phase = &stats->phases[i];
		put_row(out, names[i], phase);
		total.wall_ns += phase->wall_ns;
		total.cpu_ns += phase->cpu_ns;
		total.serial_ns += phase->serial_ns;
	}
	total.bytes = stats->phases[PHASE_READ].bytes + stats->phases[PHASE_WRITE].bytes;
	put_row(out, "total", &total);
	buffer_printf(out, "one-thread share: %.1f%% of the CPU time\n",
	              100 * share_of(total.serial_ns, total.cpu_ns));
}
