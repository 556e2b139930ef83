// internal.h: balanced partitioning. It orders items so that those which share groups lie
// close together, by halving them again and again and swapping items between the halves.
// The result is the same on every run, host and number of threads.
#pragma once
#include "base/pool.h"

// Items are numbered from 0, in the order to start from.
struct memberships {
	uint32_t num_items, num_groups;
	size_t *starts; // Item i is in groups[starts[i]] up to groups[starts[i + 1]], each once.
	uint32_t *groups;
};

// Fills order with the numbers of all items.
void order_partition(const struct memberships *memberships, struct pool *pool, uint32_t *order);
