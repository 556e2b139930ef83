// summary.h: the allocation contexts of a heap profile, and which of them are cold.
#pragma once
#include "model/memprof/memprof.h"

// In the order of a version 4 section.
enum memprof_summary_field {
	SUMMARY_CONTEXTS,
	SUMMARY_COLD_CONTEXTS,
	SUMMARY_HOT_CONTEXTS,
	SUMMARY_LARGEST_COLD,
	SUMMARY_LARGEST_WARM,
	SUMMARY_LARGEST_HOT,
	MEMPROF_SUMMARY_FIELDS
};

struct memprof_summary {
	uint64_t fields[MEMPROF_SUMMARY_FIELDS];
};

// LLVM's summary: each call stack counts once, with the statistics of its first site.
// With ignores_inlining, stacks that differ only in their inline marks are one.
struct memprof_summary memprof_summarize(const struct memprof_profile *profile,
                                         bool ignores_inlining);

// One call stack that allocates, with the totals of all runs.
struct memprof_context {
	uint32_t stack;
	uint64_t alloc_count, total_size, total_lifetime, total_lifetime_density;
};

typedef VECTOR(struct memprof_context) memprof_context_list;

// Appends each context once, in the order of first appearance. The sums saturate.
void memprof_contexts(const struct memprof_profile *profile, memprof_context_list *contexts);

// By clang's default thresholds: long-lived and seldom touched.
bool memprof_is_cold(const struct memprof_context *context);
