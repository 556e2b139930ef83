// internal.h: what the files of this folder share.
#pragma once
#include "pipeline/instr/instr.h"

// version.c

// What the inputs ask of the output's version. Zeroed, it has heard of none.
struct instr_version_wishes {
	uint32_t highest, of_blank_files;
	bool has_binary; // An input that is not text asked.
	bool has_clang_22, has_clang_10_to_12, has_old_bitmaps, has_new_bitmaps;
};

void instr_version_note(struct instr_version_wishes *wishes, const struct instr_file *file);

// The version for the finished sum, when the user names no release.
uint32_t instr_version_choose(const struct instr_version_wishes *wishes,
                              const struct instr_profile *profile, const struct context *context);

// Whether the sum may be clang 22's, which in that version finds its records only by aliases.
bool instr_version_needs_aliases(uint32_t version, const struct instr_profile *profile);

// Warns if the inputs' MC/DC bitmaps would change their meaning in that version.
void instr_version_check_bitmaps(const struct instr_version_wishes *wishes,
                                 const struct indexed_version *version,
                                 const struct context *context);
