// prefix.h: rewrites the source paths in the names of static functions and vtables.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "merge/instr/record.h"
#include "model/renames.h"

struct prefix_rule {
	struct span old_start, new_start;
};

// A zeroed map has no rules. It owns the new names, so it must outlive the profile.
struct prefix_map {
	VECTOR(struct prefix_rule) rules;
	struct renames renames;
	struct arena arena;
};

// Borrows rules of the form "OLD=NEW". As in a compiler's -ffile-prefix-map, the last rule that
// fits wins.
bool prefix_map_init(struct prefix_map *map, const char *const *rules, size_t count,
                     struct error *err);

// Sites and traces hold only hashes, so the map must hear of the names that have no record.
void prefix_map_learn(struct prefix_map *map, const struct span *names, size_t count);

// Renames all through a finished sum, and adds up what has come to share a name.
// False if no name changed.
bool prefix_map_apply(struct prefix_map *map, struct instr_profile *profile,
                      const struct instr_rules *rules, const struct context *context);

void prefix_map_free(struct prefix_map *map);
