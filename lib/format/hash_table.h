// hash_table.h: the order of entries in LLVM's on-disk chained hash table.
// LLVM grows the table as it inserts, and each growth reverses every chain. So an entry's place
// follows from its hash and its turn, and the growth need not be replayed.
#pragma once
#include "base/common.h"

#define HASH_TABLE_MAX_GROWTHS 32

// The number of buckets, a power of two, in a table of that many entries.
size_t hash_table_buckets(size_t count);

// The turns, from 0 and ascending, of the entries before which the table grows. Gives how many.
size_t hash_table_growths(size_t count, size_t turns[HASH_TABLE_MAX_GROWTHS]);

// Given the hashes in the order of insertion, fills order with the turns in the order of the
// file: by ascending bucket, and within each as LLVM chains them.
void hash_table_order(const uint64_t *hashes, size_t count, uint32_t *order);
