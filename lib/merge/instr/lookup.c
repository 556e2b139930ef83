#include "merge/instr/internal.h"

struct instr_record *instr_lookup_find(const struct instr_lookup *lookup, uint64_t name_ref,
                                       uint64_t hash, bool *has_name)
{
	uint32_t index = table_get(&lookup->first_by_name, name_ref);
	*has_name = index != TABLE_ABSENT;
	if (!*has_name)
		return NULL;
	if (lookup->records[index].hash == hash)
		return &lookup->records[index];
	struct table_probe probe = table_probe(&lookup->others, table_key_of_pair(name_ref, hash));
	while ((index = table_next(&probe)) != TABLE_ABSENT)
		if (lookup->records[index].name_ref == name_ref &&
		    lookup->records[index].hash == hash)
			return &lookup->records[index];
	return NULL;
}

struct instr_record *instr_lookup_add(struct instr_lookup *lookup, uint32_t index)
{
	struct instr_record *record = &lookup->records[index];
	if (table_intern(&lookup->first_by_name, record->name_ref, index) == index)
		return record;
	struct instr_record *first =
		instr_lookup_find(lookup, record->name_ref, record->hash, &(bool){false});
	if (!first)
		table_add(&lookup->others, table_key_of_pair(record->name_ref, record->hash),
		          index);
	return first ? first : record;
}

void instr_lookup_init(struct instr_lookup *lookup, struct instr_record *records, size_t count,
                       bool adopts_all, struct arena *arena)
{
	const struct instr_rules rules = instr_rules_for(NULL);
	CLEANUP(table_free) struct table adopted = {0};
	*lookup = (struct instr_lookup){.records = records};
	table_reserve(&lookup->first_by_name, count);
	for (uint32_t i = 0; i < count; i++) {
		struct instr_record *record = &records[i], *first = instr_lookup_add(lookup, i);
		if (first == record) {
			if (adopts_all)
				instr_record_adopt(record, 1, &rules, arena);
			continue;
		}
		if (!adopts_all && table_intern(&adopted, (uint64_t)(first - records), i) == i)
			instr_record_adopt(first, 1, &rules, arena);
		instr_record_add(first, record, 1, &rules, arena);
	}
}

void instr_lookup_free(struct instr_lookup *lookup)
{
	table_free(&lookup->first_by_name);
	table_free(&lookup->others);
}
