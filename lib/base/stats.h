// stats.h: where a run's time goes, for --stats.
// Each thread knows its own activity, and the pool passes that on with its tasks. On a thread that
// has not called stats_start, all of this does nothing.
#pragma once
#include "base/buffer.h"
#include <stdatomic.h>

enum phase { PHASE_FIND, PHASE_READ, PHASE_ADD, PHASE_FINISH, PHASE_WRITE, PHASES };

struct phase_stats {
	uint64_t wall_ns; // That the thread which called stats_start spent in the phase.
	_Atomic uint64_t cpu_ns, serial_ns, bytes;
};

struct stats {
	struct phase_stats phases[PHASES];
};

enum work_mode {
	WORK_SERIAL, // More threads would not make it faster.
	WORK_PARALLEL,
	WORK_WAITING,
};

struct activity {
	struct stats *stats; // NULL if nothing is measured.
	enum phase phase;
	enum work_mode mode;
};

// Measures from here on, beginning with PHASE_FIND.
void stats_start(struct stats *stats);

// Stops measuring, and puts the table.
void stats_report(struct buffer *out);

struct activity stats_activity(void);

// These charge the time since the last change to the activity that ends, and give that one.
struct activity stats_switch(struct activity next);
struct activity stats_set_phase(enum phase phase);
struct activity stats_set_mode(enum work_mode mode);

void stats_add_bytes(enum phase phase, uint64_t bytes);
