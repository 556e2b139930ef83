// values.h: what raw and indexed files share: value blocks and lists of binary ids.
#pragma once
#include "algo/span_set.h"
#include "base/arena.h"
#include "base/cursor.h"
#include "model/instr/instr.h"

// Reads one value block into the sites and num_sites of extras. Values stay as the file has them.
bool instr_values_read(struct cursor *c, struct arena *arena, struct instr_extras *extras);

// Appends all ids of the section. They point into the file.
bool instr_binary_ids_read(struct cursor section, span_list *ids);
