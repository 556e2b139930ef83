// memprof.h: sums and transforms MemProf profiles.
#pragma once
#include "model/memprof/memprof.h"

// memprof.c: the sum of heap profiles. A zeroed sum is empty.
// Records join by GUID. Allocation sites are appended, since the compiler weighs each run's
// statistics by themselves. A call site is appended unless an earlier input had its stack there.

struct site_place {
	uint32_t record, site;
};

struct memprof_sum {
	struct memprof_profile profile;
	bool has_inputs;
	struct table call_site_index; // By record and stack. It lacks the last input's sites.
	VECTOR(size_t) indexed_sites; // For each record, how many of them the index has.
	VECTOR(struct site_place) joined_sites; // Callees may repeat.
};

// Takes what it needs out of profile, which the caller still frees.
void memprof_sum_add(struct memprof_sum *sum, struct memprof_profile *profile);

// Ends the sum. The profile lives as long as it does.
struct memprof_profile *memprof_sum_finish(struct memprof_sum *sum);
void memprof_sum_free(struct memprof_sum *sum);

// hotness.c: made-up statistics, for testing a compiler.

// Makes each allocation site cold or not by the toss of a coin.
void memprof_randomize_hotness(struct memprof_profile *profile, uint32_t seed);
