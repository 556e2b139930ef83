#include "pipeline/coverage/programs.h"

static uint64_t holding(uint32_t program, uint32_t record)
{
	return (uint64_t)program << 32 | record;
}

static bool have_same_records(const struct llvm_object *a, const struct llvm_object *b)
{
	uint64_t difference = 0;
	FOR_EACH_RECORD (id, a)
		difference += table_key_of_pair(id, 0);
	FOR_EACH_RECORD (id, b)
		difference -= table_key_of_pair(id, 0);
	return !difference;
}

static uint32_t find_original(const struct programs *programs, const struct llvm_object *object)
{
	if (object->build_id.size)
		return programs_find_id(programs, object->build_id);
	struct table_probe probe = table_probe(&programs->by_names, object->names_key);
	for (uint32_t other; (other = table_next(&probe)) != TABLE_ABSENT;)
		if (have_same_records(programs->list[other].object, object))
			return other;
	return TABLE_ABSENT;
}

void programs_init(struct programs *programs, const struct llvm_mappings *mappings)
{
	const struct mapping_set *set = mappings->set;
	*programs =
		(struct programs){set, memory_alloc(mappings->num_objects, sizeof *programs->list),
	                          mappings->num_objects};
	table_reserve(&programs->records_by_name, set->records.count);
	for (uint32_t id = 0; id < set->records.count; id++) {
		uint64_t name_ref = set->records.items[id].name_ref;
		if (table_intern(&programs->records_by_name, name_ref, id) == id)
			continue;
		table_add(&programs->records_by_name, name_ref, id);
		table_intern(&programs->shared_names, name_ref, 0);
	}
	// Nearly every look-up misses, which is quick only in a sparse table.
	table_reserve(&programs->shared_names, 8 * programs->shared_names.count);
	CLEANUP(memory_release)
	bool *is_shared = memory_alloc(set->records.count, sizeof *is_shared);
	for (uint32_t id = 0; id < set->records.count; id++)
		is_shared[id] = programs_share_name(programs, set->records.items[id].name_ref);

	for (uint32_t i = 0; i < programs->count; i++) {
		const struct llvm_object *object = &mappings->objects[i];
		uint32_t original =
			object->is_linked ? find_original(programs, object) : TABLE_ABSENT;
		programs->list[i] = (struct program){object, MIN(original, i)};
		if (original != TABLE_ABSENT || !object->is_linked)
			continue;
		if (object->build_id.size)
			table_add(&programs->by_id, table_key_of_bytes(object->build_id), i);
		programs->some_lack_ids |= !object->build_id.size;
		table_add(&programs->by_names, object->names_key, i);
		FOR_EACH_RECORD (id, object)
			if (is_shared[id])
				table_intern(&programs->holders, holding(i, id), 0);
	}
}

void programs_free(struct programs *programs)
{
	memory_free(programs->list);
	table_free(&programs->by_id);
	table_free(&programs->by_names);
	table_free(&programs->records_by_name);
	table_free(&programs->shared_names);
	table_free(&programs->holders);
}

uint32_t programs_find_id(const struct programs *programs, struct span build_id)
{
	struct table_probe probe = table_probe(&programs->by_id, table_key_of_bytes(build_id));
	uint32_t at;
	while ((at = table_next(&probe)) != TABLE_ABSENT &&
	       !span_equal(programs->list[at].object->build_id, build_id))
		continue;
	return at;
}

struct record_search programs_search(const struct programs *programs, uint64_t name_ref,
                                     const uint32_t *holders, size_t num_holders)
{
	return (struct record_search){
		programs, table_probe(&programs->records_by_name, name_ref), holders,
		num_holders && programs_share_name(programs, name_ref) ? num_holders : 0};
}

uint32_t record_search_next(struct record_search *search)
{
	for (;;) {
		uint32_t id = table_next(&search->probe);
		if (id == TABLE_ABSENT || !search->num_holders)
			return id;
		for (size_t i = 0; i < search->num_holders; i++)
			if (table_get(&search->programs->holders,
			              holding(search->holders[i], id)) != TABLE_ABSENT)
				return id;
	}
}

// Whether the program has a function that the run has too, but only with other hashes. A hash of 0
// may be that of a function that was not compiled.
static bool contradicts(const struct programs *programs, uint32_t program,
                        const struct instr_part *run)
{
	CLEANUP(vector_free) VECTOR(uint32_t) doubted = {0};
	CLEANUP(memory_release)
	bool *is_met = memory_zeroed(programs->set->records.count, sizeof *is_met);
	for (size_t i = 0; i < run->num_records; i++) {
		struct record_search search =
			programs_search(programs, run->records[i].name_ref, &program, 1);
		for (uint32_t id; (id = record_search_next(&search)) != TABLE_ABSENT;) {
			uint64_t hash = programs->set->records.items[id].hash;
			is_met[id] |= hash == run->records[i].hash;
			if (hash && !is_met[id])
				*vector_push(&doubted) = id;
		}
	}
	for (size_t i = 0; i < doubted.count; i++)
		if (!is_met[doubted.items[i]])
			return true;
	return false;
}

uint32_t programs_match(const struct programs *programs, struct span build_id, struct span names,
                        const struct instr_part *records, struct error *err)
{
	uint32_t match = build_id.size ? programs_find_id(programs, build_id) : TABLE_ABSENT;
	if (match != TABLE_ABSENT)
		return match;
	struct table_probe probe = table_probe(&programs->by_names, llvm_names_key(names));
	for (uint32_t next; (next = table_next(&probe)) != TABLE_ABSENT;) {
		const struct llvm_object *object = programs->list[next].object;
		if ((build_id.size && object->build_id.size) ||
		    contradicts(programs, next, records))
			continue;
		if (match != TABLE_ABSENT)
			error_set(err, ERROR_INCOMPATIBLE,
			          "it fits both %s and %s; link with -Wl,--build-id, so that their "
			          "runs can be told apart",
			          programs->list[MIN(match, next)].object->path,
			          programs->list[MAX(match, next)].object->path);
		match = next;
	}
	return match;
}

void programs_infer_runs(struct programs *programs, const struct mapping_counts *counts)
{
	CLEANUP(memory_release)
	uint32_t *num_holders = memory_zeroed(programs->set->records.count, sizeof *num_holders);
	for (size_t i = 0; i < programs->count; i++)
		if (programs->list[i].original == i && programs->list[i].object->is_linked)
			FOR_EACH_RECORD (id, programs->list[i].object)
				num_holders[id]++;
	for (size_t i = 0; i < programs->count; i++) {
		bool has_own_code = false;
		FOR_EACH_RECORD (id, programs->list[i].object) {
			has_own_code |= num_holders[id] == 1;
			programs->list[i].has_run |= num_holders[id] == 1 && counts[id].counters;
		}
		programs->list[i].has_run |= !has_own_code;
	}
}
