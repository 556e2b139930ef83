// tally.h: counts the inputs of a merge, and says whether the bad ones fail it.
#pragma once
#include "base/context.h"
#include "base/error.h"

enum failure_mode { FAIL_ON_ANY, FAIL_ON_ALL, FAIL_NEVER };

// Set the rules, and zero the rest.
struct merge_tally {
	enum failure_mode mode;
	bool has_limit; // Whatever the mode, the run fails when more than limit inputs are bad.
	uint64_t limit;
	// This many sources at the start are the total so far. No mode skips them, and they are not
	// counted as inputs.
	uint64_t totals;
	bool is_for_report; // The sum is only looked at, so the verdict speaks of no output.

	uint64_t inputs, bad_inputs, bytes, bad_bytes;
	bool has_bad_total;
	enum error_code last_code; // Of the latest bad input.
	bool doomed; // The run will fail. It goes on only to name the other bad inputs.
};

// Counts one input, and reports it if err is set. Call it in input order.
void merge_tally_input(struct merge_tally *tally, const struct context *context, uint64_t size,
                       const struct error *err);

// Whether the run may go on to write its output.
bool merge_tally_verdict(const struct merge_tally *tally, struct error *err);

// Says how much was skipped, if anything. It is the last word of a run that succeeds.
void merge_tally_report(const struct merge_tally *tally, const struct context *context);
