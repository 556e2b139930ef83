// internal.h: what the files of this folder share.
#pragma once
#include "base/buffer.h"
#include "base/pool.h"
#include "model/memprof/memprof.h"

#define STACKS_PER_TASK 4096

// stacks.c: the frame array and the call stack array of section versions 3 and 4.
// Stacks that have the same outer frames share the cells of those. The order is LLVM's.

// A zeroed one is safe to free.
struct stack_array {
	VECTOR(uint32_t) frames; // The profile's frames that any stack uses, in the file's order.
	uint32_t *cells;
	size_t num_cells;
	uint32_t *positions; // For each stack of the profile, its first cell.
};

// False if the array would pass the format's 2^31 cells.
bool stack_array_build(struct stack_array *array, const struct memprof_profile *profile,
                       struct pool *pool);
void stack_array_free(struct stack_array *array);
