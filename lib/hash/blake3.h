// blake3.h: the hash by which MemProf files refer to frames and call stacks.
#pragma once
#include "base/span.h"

// The first 8 bytes of the BLAKE3 digest, read little-endian.
uint64_t blake3_id(struct span bytes);
