// messages.h: everything that goes to standard error.
#pragma once
#include "algo/table.h"
#include "cli/flags.h"

// A file that warnings about functions have named.
struct blamed_file {
	const char *path;
	uint64_t held_back[WARNING_SORTS];
	bool lost_counts;
};

// The listener of a call's context. A zeroed one is ready.
struct messages {
	bool sums_up; // Past the first few, warnings about functions are only counted.
	bool gave_mismatch_advice, shows_progress;
	uint64_t seen[WARNING_SORTS];
	VECTOR(struct blamed_file) files;
	struct table files_by_path;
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

// Whether a warning said that some counts of this input were left out.
bool messages_lost_counts_of(const struct call *call, const char *path);

void messages_error(const struct error *err);
