#include "reader/instr/instr.h"

#include "reader/instr/internal.h"

typedef VECTOR(struct vtable_sighting) sighting_list;

// stored has the addresses as the file does, and named has the name hashes that they became.
static void note_sightings(const struct raw_module *module, const struct table *vtables,
                           const struct instr_extras *stored, const struct instr_site *named,
                           sighting_list *sightings)
{
	for (size_t site = instr_sites_before(stored, VALUE_VTABLE);
	     site < instr_sites_before(stored, VALUE_KINDS); site++) {
		for (size_t i = 0; i < named[site].count; i++) {
			uint64_t name_ref = named[site].values[i].value;
			uint32_t index = table_get(vtables, name_ref);
			if (index == TABLE_ABSENT)
				continue;
			struct raw_vtable vtable = raw_vtable_at(module, index);
			uint64_t distance = stored->sites[site].values[i].value - vtable.address;
			if (distance < vtable.size)
				*vector_push(sightings) =
					(struct vtable_sighting){name_ref, distance};
		}
	}
}

// c is at the value blocks.
static void list_sightings(struct cursor *c, struct raw_profile *profile, struct arena *arena)
{
	CLEANUP(table_free) struct table vtables = {0};
	raw_index_vtables(&profile->module, &vtables);
	sighting_list sightings = {0};
	struct instr_part part = *profile->part;
	instr_part_list(&part, arena);
	for (size_t i = 0; i < part.num_records; i++) {
		const struct instr_extras *named = part.records[i].extras;
		struct instr_extras stored = {0};
		if (named && instr_sites_before(named, VALUE_KINDS) &&
		    instr_values_read(c, arena, &stored) && stored.sites)
			note_sightings(&profile->module, &vtables, &stored, named->sites,
			               &sightings);
	}
	ARENA_TAKE(arena, &sightings, &profile->sightings, &profile->num_sightings);
}

struct raw_profile *raw_profiles_list(struct span bytes, const struct instr_file *file,
                                      struct arena *arena, struct error *err)
{
	struct raw_profile *profiles = ARENA_ZEROED(arena, struct raw_profile, file->num_parts);
	struct cursor c = cursor_over(bytes, err);
	for (size_t i = 0; i < file->num_parts; i++) {
		profiles[i].part = &file->parts[i];
		c.pos = file->parts[i].raw_offset;
		if (raw_header_read(&c, &profiles[i].module) && profiles[i].module.num_vtables &&
		    !file->parts[i].lacks_values)
			list_sightings(&c, &profiles[i], arena);
	}
	return profiles;
}
