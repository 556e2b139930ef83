// sort.h: sorting large arrays by a number or by a name. The items are indexes into the caller's.
#pragma once
#include "base/pool.h"
#include "base/span.h"

struct sort_item {
	uint64_t key;
	uint32_t index;
};

// Ascending by key, and stable.
void sort_by_key(struct sort_item *items, size_t count);

// Sorts items by names[item.index], as span_compare does; equal names by index. It overwrites
// the keys.
void sort_by_name(struct pool *pool, struct sort_item *items, size_t count,
                  const struct span *names);

// Does only enough of that for each of the ascending positions in cuts to split the items as a
// full sort would.
void sort_around_cuts(struct pool *pool, struct sort_item *items, size_t count,
                      const struct span *names, const size_t *cuts, size_t num_cuts);
