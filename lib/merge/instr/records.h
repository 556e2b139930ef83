// records.h: sums the records of any number of files, on the fast path where it can.
// Runs of a known layout are summed in that layout with one vector add, and folded into the
// store once, at the end. That is exact while no counter can overflow and every record fits the
// stored one; any other part takes the plain rule.
#pragma once
#include "merge/instr/lanes.h"

struct instr_addend {
	const struct instr_file *file;
	struct arena *arena; // The file's.
	uint64_t weight;
	const char *path;
};

struct instr_records {
	struct instr_store store;
	struct instr_lanes lanes;
	VECTOR(struct layout_state) layouts; // By layout id.
	uint64_t ceiling; // No counter of the sum exceeds it, even with the layouts folded in.
	bool is_near_overflow;
};

void instr_records_init(struct instr_records *records, const struct context *context,
                        struct instr_rules rules, const struct renames *renames);

// From now on, every record takes the plain rule.
void instr_records_use_plain_path(struct instr_records *records);

void instr_records_add(struct instr_records *records, const struct instr_addend *addends,
                       size_t count);

// Brings the store up to date. The layouts' reader must still be there.
void instr_records_fold(struct instr_records *records);

void instr_records_free(struct instr_records *records);
