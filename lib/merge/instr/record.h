// record.h: the plain rule for adding one record to another.
#pragma once
#include "base/arena.h"
#include "base/context.h"
#include "format/llvm_release.h"
#include "model/instr/instr.h"

struct instr_rules {
	uint64_t counter_limit;
	bool has_pseudo_counts;
	// LLVM forgets the weight of a value that is new to its site. Only --llvm=N repeats that.
	bool forgets_weight;
};

// release is NULL if the user named none.
struct instr_rules instr_rules_for(const struct llvm_release *release);

// Each step gives its first warning, or this.
#define INSTR_NO_WARNING WARNING_SORTS

// Makes a record that was met for the first time own its counters and extras, and weights them.
enum warning_sort instr_record_adopt(struct instr_record *record, uint64_t weight,
                                     const struct instr_rules *rules, struct arena *arena);

// Adds a record of the same name and hash. Where they do not fit, the sum stays.
enum warning_sort instr_record_add(struct instr_record *sum, const struct instr_record *record,
                                   uint64_t weight, const struct instr_rules *rules,
                                   struct arena *arena);

// Only the sites of that, for records of the same shape.
enum warning_sort instr_record_add_sites(struct instr_record *sum, struct instr_site *sites,
                                         uint64_t weight, const struct instr_rules *rules,
                                         struct arena *arena);

// Whether adding one to the other could give no mismatch.
bool instr_record_fits(const struct instr_record *a, const struct instr_record *b);

// LLVM's words for a warning, which callers match.
const char *instr_warning_text(enum warning_sort sort);

// Whether a memory-size site lists one size twice, which compilers reject.
bool instr_record_repeats_size(const struct instr_record *record);
