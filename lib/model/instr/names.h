// names.h: finds the names of a profile by their hashes, and the records that share one.
#pragma once
#include "algo/span_set.h"
#include "algo/table.h"
#include "base/memory.h"
#include "model/instr/instr.h"
#include "model/renames.h"

// It borrows the profile's records. A zeroed one is empty.
struct instr_names {
	const struct instr_record *records;
	uint32_t *firsts; // The first record of each distinct name, in the order of the records.
	size_t count;
	uint32_t *next; // For each record the next one of its name, or 0 after the last.
	struct table first_by_ref, other_by_ref;
	span_list others; // Vtables, and call targets without a record.
};

// Knows the profile's functions and vtables.
void instr_names_index(struct instr_names *names, const struct instr_profile *profile);
void instr_names_add_others(struct instr_names *names, const struct span *others, size_t count);

// The first record of that name, or TABLE_ABSENT.
static inline uint32_t instr_names_first(const struct instr_names *names, uint64_t name_ref)
{
	return table_get(&names->first_by_ref, name_ref);
}

// Empty if the hash is unknown.
struct span instr_names_find(const struct instr_names *names, uint64_t name_ref);

// The name of each record, as the sorts take them. Free the result.
struct span *instr_names_texts(const struct instr_profile *profile);

void instr_names_free(struct instr_names *names);

// Gives the record its new name, if it has one.
void instr_record_rename(struct instr_record *record, const struct renames *renames);
