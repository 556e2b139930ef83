// lookup.h: finds records by name and hash where they lie, without the copies that a store
// makes. A zeroed lookup is empty.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "model/instr/instr.h"

struct instr_lookup {
	struct instr_record *records;
	struct table first_by_name;
	struct table others; // The further hashes of a name, which are rare.
};

// It borrows the records. One that repeats a name and hash is added to the first, as in a merge,
// and that one then owns its data in arena. So do all if adopts_all, which also cuts their sites
// to the limit.
void instr_lookup_init(struct instr_lookup *lookup, struct instr_record *records, size_t count,
                       bool adopts_all, struct arena *arena);

// NULL if there is none. *has_name tells whether any record has the name.
struct instr_record *instr_lookup_find(const struct instr_lookup *lookup, uint64_t name_ref,
                                       uint64_t hash, bool *has_name);

void instr_lookup_free(struct instr_lookup *lookup);
