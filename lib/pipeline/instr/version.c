// version.c: chooses the indexed version from which the inputs' compiler uses every count.
#include "pipeline/instr/internal.h"

#include <inttypes.h>

#define VERSION_FOR_ANY_CLANG 7     // Clang 12 and newer read it.
#define VERSION_OF_NARROW_HASHES 13 // Given less, clang 22 looks a function up by its wide hash.
#define RAW_VERSION_OF_THREE_CLANGS 5

void instr_version_note(struct instr_version_wishes *wishes, const struct instr_file *file)
{
	// An indexed file without content, such as a shard that got no input, names no compiler.
	bool is_blank = file->encoding == INSTR_INDEXED && !instr_file_count(file) &&
	                !file->profile.flags && !file->memprof_offset;
	uint32_t *version = is_blank ? &wishes->of_blank_files : &wishes->highest;
	*version = MAX(*version, file->wanted_version);
	wishes->has_binary |= !is_blank && file->encoding != INSTR_TEXT && file->wanted_version;
	// Each input is judged alone, so that a stale run of an older clang cannot outvote it.
	wishes->has_clang_22 |=
		!file->survey.has_wide && file->survey.num_narrow == INSTR_SURE_NARROW_HASHES;
	wishes->has_clang_10_to_12 |=
		file->encoding == INSTR_RAW && file->version == RAW_VERSION_OF_THREE_CLANGS;
	wishes->has_old_bitmaps |= file->has_old_bitmaps;
	wishes->has_new_bitmaps |= file->has_new_bitmaps;
}

// rustc makes front-end records only for coverage, which every version serves.
static bool may_be_front_end_pgo(const struct instr_profile *profile)
{
	if (profile->flags & INSTR_IR)
		return false;
	for (size_t i = 0; i < profile->num_records; i++)
		if (span_starts_with(instr_name(&profile->records[i]), span_of("_RN")))
			return false;
	return profile->num_records > 0;
}

uint32_t instr_version_choose(const struct instr_version_wishes *wishes,
                              const struct instr_profile *profile, const struct context *context)
{
	uint32_t version = wishes->highest;
	if (!wishes->has_binary)
		version = MAX(version, wishes->of_blank_files);
	if (!version)
		version = VERSION_FOR_ANY_CLANG;
	if (wishes->has_clang_22 && may_be_front_end_pgo(profile))
		version = MAX(version, VERSION_OF_NARROW_HASHES);
	if (wishes->has_clang_10_to_12 && version < VERSION_FOR_ANY_CLANG &&
	    may_be_front_end_pgo(profile))
		context_warn(context, WARNING_GENERAL, NULL,
		             "these runs may come from clang 10, 11 or 12, which need different "
		             "versions for -fprofile-instr-use; give --llvm=N");
	return version;
}

bool instr_version_needs_aliases(uint32_t version, const struct instr_profile *profile)
{
	if (profile->flags & INSTR_IR || version < VERSION_FOR_ANY_CLANG ||
	    version >= VERSION_OF_NARROW_HASHES)
		return false;
	size_t counts[HASH_SORTS] = {0};
	for (size_t i = 0; i < profile->num_records; i++)
		counts[instr_hash_sort(profile->records[i].hash)]++;
	// An older clang gives one narrow hash to fifteen wide ones.
	return counts[HASH_NARROW] && 4 * counts[HASH_NARROW] >= counts[HASH_WIDE] &&
	       may_be_front_end_pgo(profile);
}

void instr_version_check_bitmaps(const struct instr_version_wishes *wishes,
                                 const struct indexed_version *version,
                                 const struct context *context)
{
	if (version->has_bitmaps &&
	    (version->has_vtable_names ? wishes->has_old_bitmaps : wishes->has_new_bitmaps))
		context_warn(context, WARNING_GENERAL, NULL,
		             "MC/DC bitmaps changed their meaning in LLVM 19, so llvm-cov will "
		             "misread some in version %" PRIu32,
		             version->number);
}
