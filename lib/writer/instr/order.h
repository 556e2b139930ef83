// order.h: the order of names and records in an indexed file, which is an accident of
// LLVM's hash tables. No reader depends on it; it is replayed to give the same bytes.
#pragma once
#include "algo/sort.h"
#include "base/pool.h"
#include "format/llvm_release.h"
#include "model/instr/names.h"

// Gives the first record of each name, in the order of the file. Free the result.
uint32_t *instr_order_names(const struct instr_profile *profile, const struct instr_names *names,
                            struct pool *pool);

typedef VECTOR(uint32_t) record_order;

// Fills order with the records that share the name of first.
void instr_order_records(const struct instr_names *names, uint32_t first,
                         const struct llvm_release *release, record_order *order);
