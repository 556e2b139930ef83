// internal.h: what the files of this folder share.
#pragma once
#include "algo/random.h"
#include "base/arena.h"
#include "base/memory.h"
#include "format/llvm_release.h"
#include "model/instr/instr.h"

// site.c: the values of one site. A stored site is sorted by falling count, and cut to
// INSTR_SITE_LIMIT. Every sort is stable, because the order of equal counts reaches the output.

// Makes the site own its values, and weights, sorts and cuts them.
void instr_site_adopt(struct instr_site *site, uint64_t weight, struct arena *arena,
                      bool *overflowed);

// Entries that share a value pair off one to one. Those without a partner get new_weight.
// Equal counts end up in the order of their values.
void instr_site_add(struct instr_site *sum, struct instr_site from, uint64_t weight,
                    uint64_t new_weight, struct arena *arena, bool *overflowed);

// Restores the order of a stored site whose counts were changed.
void instr_site_sort(struct instr_site *site);

// For a stored site.
bool instr_site_repeats_value(struct instr_site site);

// traces.c: keeps a bounded random sample of temporal traces, the same one as LLVM's.

typedef VECTOR(struct instr_trace) trace_list;

struct trace_reservoir {
	const struct llvm_release *release;
	uint64_t capacity, longest;
	trace_list traces; // It owns their names.
	uint64_t seen;
	struct random random;
};

void trace_reservoir_init(struct trace_reservoir *reservoir, const struct llvm_release *release,
                          uint64_t capacity, uint64_t longest);

// Takes copies of the input's traces. A weight that is not 0 replaces their own.
void trace_reservoir_add(struct trace_reservoir *reservoir, const struct instr_profile *input,
                         uint64_t weight);

void trace_reservoir_free(struct trace_reservoir *reservoir);
