#include "model/instr/file.h"

const uint64_t instr_zeros[INSTR_ZEROS] = {0};

void instr_part_list(struct instr_part *part, struct arena *arena)
{
	const struct instr_run *run = part->run;
	if (!run)
		return;
	part->records = ARENA_ARRAY(arena, struct instr_record, part->num_records);
	for (size_t i = 0; i < part->num_records; i++) {
		struct instr_record *record = &part->records[i];
		*record = instr_run_record(run, i);
		if (!record->extras)
			continue;
		record->extras = arena_copy(arena, record->extras, 1, sizeof *record->extras);
		if (record->extras->bitmap_size)
			record->extras->bitmap =
				run->bitmap + (record->extras->bitmap - run->layout->bitmap);
	}
	for (size_t i = 0; i < run->num_observations; i++)
		part->records[run->observations[i].record].extras->sites =
			run->observations[i].sites;
	part->run = NULL;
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
