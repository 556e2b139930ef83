// order.h: a function order for the linker, with which the traced runs touch few pages early.
#pragma once
#include "base/context.h"
#include "io/output.h"
#include "model/instr/file.h"

// The last test_traces traces do not shape the order, but score it.
bool order_report(const struct instr_file *file, uint64_t test_traces,
                  const struct context *context, struct output *out, struct error *err);

// partition.c: balanced partitioning. It orders items so that those which share groups lie close
// together, by halving them again and again and swapping items between the halves. The result is
// the same on every run, host and number of threads.

// Items are numbered from 0, in the order to start from.
struct memberships {
	uint32_t num_items, num_groups;
	size_t *starts; // Item i is in groups[starts[i]] up to groups[starts[i + 1]], each once.
	uint32_t *groups;
};

// Fills order with the numbers of all items.
void order_partition(const struct memberships *memberships, struct pool *pool, uint32_t *order);
