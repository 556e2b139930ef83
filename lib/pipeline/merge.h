// merge.h: a whole merge, from the names of its inputs to a committed output.
#pragma once
#include "pipeline/append.h"
#include "pipeline/kinds.h"

// How many inputs may be bad, empty or absent.
struct input_limits {
	enum failure_mode mode;
	enum { SKIPS_BY_MODE, SKIPS_FILES, SKIPS_MILLIONTHS } unit;
	uint64_t max_skipped, min_inputs;
};

// Everything is borrowed.
struct merge_options {
	const char *output; // "-" is standard output.
	word_list inputs, weighted_inputs, includes;
	const char *input_list; // May be NULL.
	enum profile_kind kind; // KIND_UNKNOWN: that of the inputs.
	uint32_t shard, shards; // Takes part shard, from 1, of that many. 0 takes all.
	struct input_limits limits;
	bool append, remove_inputs;
	bool is_text; // The output may go to a terminal.
};

// Set options, context and the arena of sources, and zero the rest.
struct merge_run {
	const struct merge_options *options;
	struct context *context;
	struct sources sources; // The total so far comes first.
	enum profile_kind kind;
	bool has_work; // False if an append has nothing to add.
	struct merge_tally tally;
	struct losses losses;
	struct input total; // Under --append, the output file so far. Closed if it cannot be read.
	struct append_lock lock;
	removals already_added; // The inputs of a call that was stopped after it had added them.
};

struct merge_tally merge_tally_for(const struct input_limits *limits, size_t inputs);

// Takes the lock of an append, finds the inputs and settles their kind.
bool merge_begin(struct merge_run *run, struct error *err);

// shares.c. Between merge_begin and merge_complete, it sets the weights of the files so that each
// root holds as many equal parts of the sum as its own weight says. The request tells how to read.
bool merge_equalize_shares(struct merge_run *run, const struct view_request *request,
                           struct error *err);

// Makes a job for run->kind.
typedef struct job *merge_job_maker(void *state, struct error *err);

// Writes the output, and removes the inputs if asked to. Folders of .gcda files need no job.
bool merge_complete(struct merge_run *run, merge_job_maker *new_job, void *state,
                    struct error *err);

void merge_end(struct merge_run *run);
