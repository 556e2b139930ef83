// raw_header.h: finds the sections of one profile in a raw file.
#pragma once
#include "format/instr/raw.h"

// Checks that every section lies inside the file, and leaves c at the value blocks, in the
// profile's byte order.
bool raw_header_read(struct cursor *c, struct raw_module *module);
