// instr_store.h: the summed records, found by name and hash. A zeroed store is empty.
#pragma once
#include "base/table.h"
#include "model/instr_file.h"
#include "model/renames.h"

// A slot is a record's index in the store. This bit says that the store still borrows the
// incoming record's data, and is to adopt it.
#define SLOT_IS_NEW (UINT32_C(1) << 31)

struct instr_store {
	VECTOR(struct instr_record) records; // In the order in which they were first met.
	struct table by_key;
	const struct renames *renames; // May be NULL.
};

// Gives each record its slot, or TABLE_ABSENT, and returns how many are absent. Threads may call
// it side by side.
size_t instr_store_find(const struct instr_store *store, const struct instr_record *records,
                        size_t count, uint32_t *slots);

// Makes room for that many more records.
void instr_store_reserve(struct instr_store *store, size_t more);

// Fills in the slots that are still TABLE_ABSENT, adding the records that are new.
void instr_store_admit(struct instr_store *store, const struct instr_record *records, size_t count,
                       uint32_t *slots);

void instr_store_free(struct instr_store *store);
