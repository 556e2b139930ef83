// messages.h: everything that goes to standard error.
#pragma once
#include "algo/span_set.h"
#include "cli/flags.h"

// How many warnings about one file were not printed.
struct held_back {
	uint64_t counts[WARNING_SORTS];
};

// The listener of a call's context. A zeroed one is ready.
struct messages {
	bool sums_up; // Past the first few, warnings about functions are only counted.
	bool gave_mismatch_advice, shows_progress;
	uint64_t seen[WARNING_SORTS];
	struct span_set paths;
	VECTOR(struct held_back) files; // One for each of those.
	struct arena arena;
	uint64_t next_progress_ms; // 0 before the first report.
};

// --verbose. A command that has this group sums up its warnings unless that is given.
extern const struct flag_group message_flags;

struct context messages_context(struct messages *messages);
void messages_free(struct messages *messages);

// Call it once the flags are parsed.
void messages_configure(const struct call *call);

// Prints how many warnings were held back since the last time, and from which files.
void messages_sum_up(const struct call *call);

void messages_error(const struct error *err);
