// internal.h: what the files of this folder share.
#pragma once
#include "algo/sort.h"
#include "base/buffer.h"
#include "base/pool.h"
#include "format/instr/instr.h"
#include "format/llvm_release.h"
#include "io/output.h"
#include "model/instr/instr.h"
#include "model/instr/names.h"

// order.c: the order of names and records in an indexed file, which is an accident of
// LLVM's hash tables. No reader depends on it; it is replayed to give the same bytes.

// Gives the first record of each name, in the order of the file. Free the result.
uint32_t *instr_order_names(const struct instr_profile *profile, const struct instr_names *names,
                            struct pool *pool);

typedef VECTOR(uint32_t) record_order;

// Fills order with the records that share the name of first.
void instr_order_records(const struct instr_names *names, uint32_t first,
                         const struct llvm_release *release, record_order *order);

// table.c: the name table of an indexed file: its entries, then its bucket array.

struct instr_table {
	const struct instr_profile *profile;
	const struct indexed_version *version;
	const struct llvm_release *release;
	struct pool *pool;
	bool with_aliases;

	struct instr_names names;
	uint32_t *order;   // The first record of each name, in the order of the file.
	uint32_t *buckets; // The bucket of each of those.
	size_t num_buckets;
	uint64_t entries_size; // Without the padding after them.
};

// Set the first five members, and zero the rest. This orders and measures the table.
bool instr_table_plan(struct instr_table *table, struct error *err);

// The bytes of the bucket array.
static inline uint64_t instr_table_array_size(const struct instr_table *table)
{
	return 16 + 8 * (uint64_t)table->num_buckets;
}

// Writes the entries, the padding and the bucket array. Appends the buckets with aliases to tail,
// which is to follow the array.
void instr_table_write(const struct instr_table *table, struct buffer *tail, struct output *out);

void instr_table_free(struct instr_table *table);

// values.c: writes the value block that raw and indexed files share.

// extras may be NULL. Only the kinds below value_kinds count, and no site may pass the limit.
size_t instr_values_size(const struct instr_extras *extras, enum instr_value_kind value_kinds);

// In the buffer's byte order.
void instr_values_put(struct buffer *out, const struct instr_extras *extras,
                      enum instr_value_kind value_kinds);
