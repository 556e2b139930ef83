// site.h: the values of one site. A stored site is sorted by falling count, and cut to
// INSTR_SITE_LIMIT. Every sort is stable, because the order of equal counts reaches the output.
#pragma once
#include "base/arena.h"
#include "model/instr/instr.h"

// Makes the site own its values, and weights, sorts and cuts them.
void instr_site_adopt(struct instr_site *site, uint64_t weight, struct arena *arena,
                      bool *overflowed);

// Entries that share a value pair off one to one. Those without a partner get new_weight.
// Equal counts end up in the order of their values.
void instr_site_add(struct instr_site *sum, struct instr_site from, uint64_t weight,
                    uint64_t new_weight, struct arena *arena, bool *overflowed);

// Restores the order of a stored site whose counts were changed.
void instr_site_sort(struct instr_site *site);

// For a stored site.
bool instr_site_repeats_value(struct instr_site site);
