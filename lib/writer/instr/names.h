// names.h: writes the name lists of indexed files.
#pragma once
#include "base/buffer.h"

// Appends the size of a compressed list of names, the list, and its padding.
void instr_name_list_write(const struct span *names, size_t count, struct buffer *out);
