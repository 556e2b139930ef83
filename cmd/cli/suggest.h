// suggest.h: the known word that is nearest to a mistyped one.
#pragma once
#include "base/span.h"

struct suggestion {
	struct span typed;
	const char *word; // NULL while nothing is near enough.
	size_t distance;
};

struct suggestion suggestion_for(struct span typed);
void suggestion_consider(struct suggestion *best, const char *word);
