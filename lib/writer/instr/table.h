// table.h: the name table of an indexed file: its entries, then its bucket array.
#pragma once
#include "format/instr/indexed.h"
#include "format/llvm_release.h"
#include "io/output.h"
#include "model/instr/names.h"

struct instr_table {
	const struct instr_profile *profile;
	const struct indexed_version *version;
	const struct llvm_release *release;
	struct pool *pool;

	struct instr_names names;
	uint32_t *order;   // The first record of each name, in the order of the file.
	uint32_t *buckets; // The bucket of each of those.
	size_t num_buckets;
	uint64_t entries_size; // Without the padding after them.
};

// Set the first four members, and zero the rest. This orders and measures the table.
bool instr_table_plan(struct instr_table *table, struct error *err);

// The bytes of the bucket array.
static inline uint64_t instr_table_array_size(const struct instr_table *table)
{
	return 16 + 8 * (uint64_t)table->num_buckets;
}

// Writes the entries, the padding and the bucket array.
void instr_table_write(const struct instr_table *table, struct output *out);

void instr_table_free(struct instr_table *table);
