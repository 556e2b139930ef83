// internal.h: the sum of some instrumentation files, for a report.
#pragma once
#include "pipeline/instr/instr.h"

// A zeroed one is safe to free.
struct instr_total {
	struct instr_file file; // Its records are listed in file.profile.
	struct instr_loaded loaded;
	struct job *job;
};

// Any bad file is an error.
bool instr_total_load(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err);
void instr_total_free(struct instr_total *total);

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
