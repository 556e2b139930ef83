// fold.h: restores the model's order, and adds up what has come to share a key.
// It sorts rather than inserts, so any number of repeats takes n log n steps.
#pragma once
#include "model/sample/sample.h"

enum sample_rule {
	// Parts of one record. The last checksum and attributes that are given hold.
	SAMPLE_PARTS,
	// Records from different runs. The first one's attributes hold, and one whose checksum
	// differs from an earlier one's is dropped.
	SAMPLE_RECORDS,
};

struct sample_folder {
	struct arena *arena;
	enum sample_rule rule;
	bool overflowed, mismatched; // Set when it happens, and never cleared.
	bool cut_discriminators;
	uint64_t overflow_line; // sample_settle_roots: that of the first root to overflow.
};

// Applies SAMPLE_RECORDS to the checksum. False if from is to be dropped.
static inline bool sample_accept_checksum(struct sample_function *sum,
                                          const struct sample_function *from)
{
	if (!sum->checksum)
		sum->checksum = from->checksum;
	return sum->checksum == from->checksum;
}

// Stable, and nothing is added up.
void sample_sort_counts(struct sample_count *counts, size_t count);

// Settles the function's own two lists, in place. Each callee must be settled already.
void sample_settle(struct sample_folder *folder, struct sample_function *function);

// Leaves one root for each key, where the first stood. It changes no tree, but may share parts.
void sample_settle_roots(struct sample_folder *folder, sample_root_list *roots);

// Turns contexts into one root for each leaf name, likewise.
void sample_drop_contexts(struct sample_folder *folder, sample_root_list *roots);
