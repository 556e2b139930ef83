// internal.h: what the files of this folder share.
#pragma once
#include "algo/sort.h"
#include "base/buffer.h"
#include "base/pool.h"
#include "format/instr/instr.h"
#include "format/llvm_release.h"
#include "io/output.h"
#include "model/instr/instr.h"

// order.c: the order of names and records in an indexed file, which is an accident of
// LLVM's hash tables. No reader depends on it; it is replayed to give the same bytes.

// The records, grouped by bucket. The buckets are cut into pieces, which threads take one by one.
struct instr_order {
	const struct instr_record *records;
	const struct llvm_release *release;
	// By bucket, then name hash, then place in the profile. A key is the name hash, rotated so
	// that it starts with the bucket.
	struct sort_item *items;
	size_t *piece_starts; // In items. One more than there are pieces.
	// For the first record of a name, how often the table has grown when the name is inserted.
	// For the others, LATER_RECORD.
	uint8_t *growths_before;
	size_t num_names, num_buckets, num_used_buckets, num_pieces, num_growths;
	bool has_overfull_bucket;
};

#define LATER_RECORD UINT8_MAX

void instr_order_init(struct instr_order *order, const struct instr_profile *profile,
                      const struct llvm_release *release, struct pool *pool);
void instr_order_free(struct instr_order *order);

static inline size_t instr_order_bucket(const struct instr_order *order, size_t item)
{
	return (size_t)(order->items[item].key >> 1 >> (63 - __builtin_ctzll(order->num_buckets)));
}

// A name in a bucket.
struct table_entry {
	struct sort_item *records;
	size_t num_records;
	struct span name;
	uint32_t rank;
	bool descends; // The order of names of that rank.
};

typedef VECTOR(struct table_entry) entry_list;

// Lists the entries of the bucket that starts at items[begin], and puts them and their records in
// the order of the file. Gives the end of the bucket, which is at most limit.
size_t instr_order_entries(const struct instr_order *order, size_t begin, size_t limit,
                           entry_list *entries);

// table.c: the name table of an indexed file: its entries, then its bucket array.

struct instr_table {
	const struct instr_profile *profile;
	const struct indexed_version *version;
	const struct llvm_release *release;
	struct pool *pool;
	bool with_aliases;

	struct instr_order order;
	uint64_t entries_size; // Without the padding after them.
};

// Set the first five members, and zero the rest. This orders and measures the table.
bool instr_table_plan(struct instr_table *table, struct error *err);

// The bytes of the bucket array.
static inline uint64_t instr_table_array_size(const struct instr_table *table)
{
	return 16 + 8 * (uint64_t)table->order.num_buckets;
}

// Writes the entries, the padding and the bucket array. Appends the buckets with aliases to tail,
// which is to follow the array.
void instr_table_write(const struct instr_table *table, struct buffer *tail, struct output *out);

static inline void instr_table_free(struct instr_table *table)
{
	instr_order_free(&table->order);
}

// values.c: writes the value block that raw and indexed files share.

// extras may be NULL. Only the kinds below value_kinds count, and no site may pass the limit.
size_t instr_values_size(const struct instr_extras *extras, enum instr_value_kind value_kinds);

// In the buffer's byte order.
void instr_values_put(struct buffer *out, const struct instr_extras *extras,
                      enum instr_value_kind value_kinds);
