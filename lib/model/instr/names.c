#include "model/instr/names.h"

#include "hash/md5.h"

#define PREFETCH_AHEAD 16

void instr_names_index(struct instr_names *names, const struct instr_profile *profile)
{
	size_t count = profile->num_records;
	const struct instr_record *records = profile->records;
	*names = (struct instr_names){.records = records};
	table_reserve(&names->first_by_ref, count);
	names->firsts = memory_alloc(count, sizeof *names->firsts);
	names->next = memory_zeroed(count, sizeof *names->next);
	CLEANUP(memory_release) uint32_t *lasts = memory_alloc(count, sizeof *lasts);
	for (uint32_t i = 0; i < count; i++) {
		if (i + PREFETCH_AHEAD < count)
			table_prefetch(&names->first_by_ref, records[i + PREFETCH_AHEAD].name_ref);
		uint32_t first = table_intern(&names->first_by_ref, records[i].name_ref, i);
		if (first == i)
			names->firsts[names->count++] = i;
		else
			names->next[lasts[first]] = i;
		lasts[first] = i;
	}
	instr_names_add_others(names, profile->vtable_names, profile->num_vtable_names);
}

void instr_names_add_others(struct instr_names *names, const struct span *others, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint32_t index = (uint32_t)names->others.count;
		if (table_intern(&names->other_by_ref, md5_name(others[i]), index) == index)
			*vector_push(&names->others) = others[i];
	}
}

struct span instr_names_find(const struct instr_names *names, uint64_t name_ref)
{
	uint32_t index = instr_names_first(names, name_ref);
	if (index != TABLE_ABSENT)
		return instr_name(&names->records[index]);
	index = table_get(&names->other_by_ref, name_ref);
	return index != TABLE_ABSENT ? names->others.items[index] : span_of("");
}

struct span *instr_names_texts(const struct instr_profile *profile)
{
	struct span *texts = memory_alloc(profile->num_records, sizeof *texts);
	for (size_t i = 0; i < profile->num_records; i++)
		texts[i] = instr_name(&profile->records[i]);
	return texts;
}

void instr_names_free(struct instr_names *names)
{
	memory_free(names->firsts);
	memory_free(names->next);
	table_free(&names->first_by_ref);
	table_free(&names->other_by_ref);
	vector_free(&names->others);
	*names = (struct instr_names){0};
}

void instr_record_rename(struct instr_record *record, const struct renames *renames)
{
	const struct rename *rename = renames_find(renames, record->name_ref);
	if (!rename)
		return;
	record->name_ref = rename->name_ref;
	record->name = rename->name.data;
	record->name_size = (uint32_t)rename->name.size;
}
