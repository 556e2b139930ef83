// overlap.h: how alike two views are, as the overlap command measures it for their kind.
#pragma once
#include "report/diff/pairs.h"

// In percent. Scaling either view leaves it as it is. Two views of no weight overlap wholly.
double diff_overlap(const struct view *base, const struct view *test,
                    const struct diff_pairs *pairs, struct pool *pool);
