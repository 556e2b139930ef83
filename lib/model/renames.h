// renames.h: the old and new function names of a --remapping-file. A zeroed set is empty.
#pragma once
#include "algo/table.h"
#include "base/arena.h"

struct rename {
	struct span name;
	uint64_t name_ref; // Its md5_name.
};

struct renames {
	struct table by_old_ref;
	VECTOR(struct rename) list;
	struct arena arena;
};

// Copies the new name. The first rule for an old name wins.
void renames_add(struct renames *renames, struct span old_name, struct span new_name);

// By the md5_name of the old name. NULL if it stays.
static inline const struct rename *renames_find(const struct renames *renames, uint64_t old_ref)
{
	uint32_t index = table_get(&renames->by_old_ref, old_ref);
	return index == TABLE_ABSENT ? NULL : &renames->list.items[index];
}

void renames_free(struct renames *renames);
