// lanes.h: adds a batch of parts to the store on several threads.
// The work is divided by function, not by input: each lane goes through all parts in order and
// takes the records that it owns. So every record sees its inputs as a sequential merge would.
#pragma once
#include "merge/instr/record.h"
#include "merge/instr/store.h"

// One part, with the store's slot for each of its records.
struct instr_step {
	struct instr_part part; // If it is a run, every record fits its slot and none can overflow.
	uint32_t *slots;
	uint64_t weight;
	const char *path;
	bool copies_names, cannot_overflow;
};

struct instr_lanes {
	const struct context *context;
	struct instr_rules rules;
	struct instr_lane *lanes; // They own the memory of the store's records.
};

void instr_lanes_init(struct instr_lanes *lanes, const struct context *context,
                      struct instr_rules rules);

// A run's counters and bitmap go to its layout; all else goes to the store. Gives the warnings.
void instr_lanes_add(struct instr_lanes *lanes, struct instr_store *store,
                     const struct instr_step *steps, size_t count);

void instr_lanes_free(struct instr_lanes *lanes);
