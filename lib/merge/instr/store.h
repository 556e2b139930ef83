// store.h: the summed records, found by name and hash. A zeroed store is empty.
#pragma once
#include "algo/table.h"
#include "model/instr/file.h"
#include "model/renames.h"

// A slot is a record's index in the store, under these marks.
// The store still borrows the incoming record's data, and is to adopt it.
#define SLOT_IS_NEW (UINT32_C(1) << 31)
// Neither side has more than counters, and equally many.
#define SLOT_IS_PLAIN (UINT32_C(1) << 30)
// Of a plain record: it has only zeros, or else its counters follow those of the record before
// it, in the input and in the store alike. Either way it needs no add of its own.
#define SLOT_RIDES (UINT32_C(1) << 29)
#define SLOT_INDEX (SLOT_RIDES - 1)

// One thread owns the records of a stripe, and none rides across the end of one.
#define STRIPE_RECORDS 256

struct instr_store {
	VECTOR(struct instr_record) records; // In the order in which they were first met.
	struct table by_key;
	const struct renames *renames; // May be NULL.
};

// Gives each record its slot, or TABLE_ABSENT, and returns how many are absent. Threads may call
// it side by side.
size_t instr_store_find(const struct instr_store *store, const struct instr_record *records,
                        size_t count, uint32_t *slots);

// The same, but it also sets SLOT_IS_PLAIN and SLOT_RIDES.
size_t instr_store_find_and_mark(const struct instr_store *store,
                                 const struct instr_record *records, size_t count, uint32_t *slots);

// Makes room for that many more records.
void instr_store_reserve(struct instr_store *store, size_t more);

// Fills in the slots that are still TABLE_ABSENT, adding the records that are new.
void instr_store_admit(struct instr_store *store, const struct instr_record *records, size_t count,
                       uint32_t *slots);

void instr_store_free(struct instr_store *store);
