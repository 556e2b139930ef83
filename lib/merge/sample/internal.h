// internal.h: adds one inline tree to another, in place and in one pass over both.
#pragma once
#include "model/sample/fold.h"

// Follows SAMPLE_RECORDS. What sum lacks is copied to the folder's arena.
void sample_add(struct sample_folder *folder, struct sample_function *sum,
                const struct sample_function *from, uint64_t weight);

// What to add from to, when it is the first of its key.
static inline struct sample_function sample_blank(const struct sample_function *from)
{
	return (struct sample_function){
		.name = from->name, .location = from->location, .attributes = from->attributes};
}
