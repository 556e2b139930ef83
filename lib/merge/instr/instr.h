// instr.h: the sum of instrumentation profiles: records, flags, binary ids, vtables and traces.
#pragma once
#include "base/error.h"
#include "merge/instr/records.h"

#define INSTR_DEFAULT_TRACES 100
#define INSTR_DEFAULT_TRACE_LENGTH 10000

struct instr_sum_options {
	const struct llvm_release *release; // NULL if the user named none.
	const struct renames *renames;      // May be NULL.
	uint64_t trace_capacity, longest_trace;
	bool keeps_vtable_names;
	bool plain_path_only;
};

struct instr_sum;

// It borrows the context and the renames, and the names and layouts of the files' reader.
struct instr_sum *instr_sum_new(const struct instr_sum_options *options,
                                const struct context *context);
void instr_sum_free(struct instr_sum *sum);

// Takes all of a file but its records, or refuses it whole if its flags do not fit. Call it for
// each file in order, and then instr_sum_add_records for those it took.
bool instr_sum_accept(struct instr_sum *sum, const struct instr_addend *addend, struct error *err);
void instr_sum_add_records(struct instr_sum *sum, const struct instr_addend *addends, size_t count);

// Ends the sum. The profile lives as long as it does, and the caller may change it.
struct instr_profile *instr_sum_finish(struct instr_sum *sum);

// The highest indexed version that an input needs for its own compiler to read it rightly, or 0
// if none says.
uint32_t instr_sum_wanted_version(const struct instr_sum *sum);

// Warns if the inputs' MC/DC bitmaps would change their meaning in that indexed version.
void instr_sum_check_bitmaps(const struct instr_sum *sum, uint32_t version);
