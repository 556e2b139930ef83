// perf.h: reads a recording of Linux's perf as the sample profile of one binary.
#pragma once
#include "io/input.h"
#include "model/sample/sample.h"
#include "object/elf_file.h"

// The binary that the recordings of one run share. Threads may use it side by side. It is opened
// on first use.
struct perf_binary;

struct perf_binary *perf_binary_new(const struct binary_source *source);
void perf_binary_release(struct perf_binary **binary); // Fits CLEANUP.

// How a recording was used. Zeroed, it stands for an input that was none.
struct perf_account {
	const char *event; // It lies in the profile's arena.
	const char *binary;
	uint64_t samples, outside;  // Of that event.
	uint64_t counted, unplaced; // Samples or ranges in the binary, and those without a line.
	bool has_branches, is_for_gcc;
	bool has_other_events, has_other_branches, has_call_stacks; // These were not used.
	bool is_matched_by_name, is_unfinished, has_lost_records, has_doubtful_lines;
};

// The profile is zeroed but for its names; free it whatever the result. Without a binary, the
// recording is only checked.
bool perf_read(const struct input *in, struct perf_binary *binary, struct pool *pool,
               struct sample_profile *profile, struct profile_facts *facts,
               struct perf_account *account, struct error *err);

// Says which mode was taken, and what was left out.
void perf_account_tell(const struct perf_account *account, const struct context *context,
                       const char *path);
