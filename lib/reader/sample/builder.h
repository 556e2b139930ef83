// builder.h: builds settled inline trees from entries in a file's order.
// The lists of the open functions lie on two stacks, and move to the arena as each one closes.
#pragma once
#include "model/sample/fold.h"

#define SAMPLE_TOO_DEEP "inlining passes the limit of %d levels"

struct sample_builder {
	struct sample_folder folder;
	sample_count_list counts;
	VECTOR(struct sample_function) callees;
};

// Where an open function's lists start on the stacks.
struct sample_mark {
	size_t counts, callees;
};

static inline struct sample_builder sample_builder_new(struct arena *arena)
{
	return (struct sample_builder){.folder = {arena, SAMPLE_PARTS}};
}

void sample_builder_free(struct sample_builder *builder);

static inline struct sample_mark sample_builder_open(const struct sample_builder *builder)
{
	return (struct sample_mark){builder->counts.count, builder->callees.count};
}

static inline void sample_builder_count(struct sample_builder *builder, uint64_t location,
                                        enum sample_role role, const struct sample_name *name,
                                        uint64_t value)
{
	*vector_push(&builder->counts) =
		(struct sample_count){sample_place(location, role), value, name};
}

// Gives function all that was added since the mark.
void sample_builder_close(struct sample_builder *builder, struct sample_mark mark,
                          struct sample_function *function);
