// traces.h: keeps a bounded random sample of temporal traces, the same one as LLVM's.
#pragma once
#include "algo/random.h"
#include "base/memory.h"
#include "format/llvm_release.h"
#include "model/instr/instr.h"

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
