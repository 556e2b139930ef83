// internal.h: what the files of this folder share.
#pragma once
#include "report/view/view.h"
#include "symbol/remapping.h"

// pairs.c: finds each function's partner in the other view. None has more than one.

#define DIFF_UNPAIRED TABLE_ABSENT

enum pairing { PAIRED_NOT, PAIRED_BY_NAME, PAIRED_BY_REMAPPING };

// A zeroed one is safe to free.
struct diff_pairs {
	uint32_t *partners;   // For each function of the test, its index in the base.
	uint8_t *base_states; // For each function of the base, an enum pairing.
};

static inline bool diff_same_shape(const struct view_function *a, const struct view_function *b)
{
	return a->hash == b->hash && a->layout == b->layout;
}

// A partner of the same shape goes before one of another, and then one of the same name before
// one that the remapping, which may be NULL, makes equal.
void diff_pair(struct diff_pairs *pairs, const struct view *base, const struct view *test,
               const struct symbol_remapping *remapping, struct pool *pool);
void diff_pairs_free(struct diff_pairs *pairs);

// overlap.c: how alike two views are, as the overlap command measures it for their kind.

// In percent, of the chosen functions. Scaling either side leaves it as it is. Two sides of no
// weight overlap wholly.
double diff_overlap(const struct view_choice *base, const struct view_choice *test,
                    const struct diff_pairs *pairs, struct pool *pool);
