#include "model/instr/file.h"

void instr_extras_own(struct instr_extras *extras, size_t num_counters, struct arena *arena)
{
	if (extras->bitmap_size)
		extras->bitmap = arena_copy(arena, extras->bitmap, extras->bitmap_size, 1);
	if (extras->uniformity) {
		struct instr_uniformity *own =
			arena_copy(arena, extras->uniformity, 1, sizeof *own);
		own->bits = arena_copy(arena, own->bits, own->size, 1);
		if (own->counters)
			own->counters =
				arena_copy(arena, own->counters, num_counters, sizeof(uint64_t));
		extras->uniformity = own;
	}
	if (!extras->sites)
		return;
	size_t num_sites = instr_sites_before(extras, VALUE_KINDS);
	extras->sites = arena_copy(arena, extras->sites, num_sites, sizeof *extras->sites);
	for (struct instr_site *site = extras->sites; site < extras->sites + num_sites; site++) {
		site->values = arena_copy(arena, site->values, site->count, sizeof *site->values);
		site->capacity = site->count;
	}
}

struct instr_record instr_range_next(struct instr_range_walk *walk)
{
	const struct instr_part *part = walk->part;
	const struct instr_range *range = walk->range;
	struct instr_record record = dictionary_record(
		part->dictionary, range->function + walk->done, &walk->empty_extras);
	if (walk->detail < part->details + part->num_details &&
	    walk->detail->position == range->position + walk->done)
		record.extras = &walk->detail++->extras;
	if (range->is_irregular)
		record.num_counters = range->num_counters;
	record.counters = part->counters + range->offset + walk->offset;
	walk->offset += record.num_counters;
	walk->done++;
	return record;
}

void instr_part_list(struct instr_part *part, struct arena *arena)
{
	if (!part->dictionary)
		return;
	struct instr_record *record = part->records =
		ARENA_ARRAY(arena, struct instr_record, part->num_records);
	struct instr_range_walk walk = {.detail = part->details};
	dictionary_enter(part->dictionary);
	for (size_t i = 0; i < part->num_ranges; i++) {
		walk = (struct instr_range_walk){part, &part->ranges[i], walk.detail};
		for (; walk.done < walk.range->num_records; record++) {
			*record = instr_range_next(&walk);
			if (record->extras == &walk.empty_extras)
				record->extras = arena_copy(arena, record->extras, 1,
				                            sizeof *record->extras);
		}
	}
	dictionary_leave(part->dictionary);
	part->dictionary = NULL;
}

size_t instr_file_count(const struct instr_file *file)
{
	size_t count = 0;
	for (size_t i = 0; i < file->num_parts; i++)
		count += file->parts[i].num_records;
	return count;
}

void instr_file_flatten(struct instr_file *file, struct arena *arena)
{
	struct instr_profile *profile = &file->profile;
	for (size_t i = 0; i < file->num_parts; i++)
		instr_part_list(&file->parts[i], arena);
	profile->num_records = instr_file_count(file);
	if (file->num_parts == 1) {
		profile->records = file->parts[0].records;
		return;
	}
	profile->records = ARENA_ARRAY(arena, struct instr_record, profile->num_records);
	for (size_t i = 0, at = 0; i < file->num_parts; at += file->parts[i++].num_records)
		if (file->parts[i].num_records)
			memcpy(profile->records + at, file->parts[i].records,
			       file->parts[i].num_records * sizeof *profile->records);
}

// Clang packs a small function's control flow into up to ten 6-bit digits, each from 1 to 32.
enum instr_hash_sort instr_hash_sort(uint64_t hash)
{
	if (hash >> INSTR_NARROW_HASH_BITS)
		return HASH_WIDE;
	for (; hash; hash >>= 6)
		if ((hash & 63) - 1 >= 32)
			return HASH_NARROW;
	return HASH_PACKED;
}

void instr_survey_add(struct instr_hash_survey *survey, uint64_t hash)
{
	survey->has_wide |= hash >> INSTR_NARROW_HASH_BITS != 0;
	if (survey->has_wide || survey->num_narrow == INSTR_SURE_NARROW_HASHES ||
	    instr_hash_sort(hash) != HASH_NARROW)
		return;
	for (size_t i = 0; i < survey->num_narrow; i++)
		if (survey->narrow[i] == hash)
			return;
	survey->narrow[survey->num_narrow++] = hash;
}

void instr_survey_join(struct instr_hash_survey *survey, const struct instr_hash_survey *other)
{
	survey->has_wide |= other->has_wide;
	for (size_t i = 0; i < other->num_narrow; i++)
		instr_survey_add(survey, other->narrow[i]);
}
