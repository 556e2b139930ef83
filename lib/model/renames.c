#include "model/renames.h"

#include "hash/md5.h"

void renames_add(struct renames *renames, struct span old_name, struct span new_name)
{
	uint32_t next = (uint32_t)renames->list.count;
	if (table_intern(&renames->by_old_ref, md5_name(old_name), next) == next)
		*vector_push(&renames->list) = (struct rename){
			arena_copy_span(&renames->arena, new_name), md5_name(new_name)};
}

void renames_free(struct renames *renames)
{
	table_free(&renames->by_old_ref);
	vector_free(&renames->list);
	arena_free(&renames->arena);
}
