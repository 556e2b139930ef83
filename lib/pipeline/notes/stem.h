// stem.h: the path of a .gcno or .gcda file without its suffix, by which the two find each other.
#pragma once
#include "base/span.h"

#define SUFFIX_SIZE (sizeof ".gcda" - 1)

// The last part.
struct span stem_name(struct span stem);

struct shared_end {
	size_t parts, size;
};

// The whole parts in which two stems end alike.
struct shared_end stem_shared_end(struct span a, struct span b);
