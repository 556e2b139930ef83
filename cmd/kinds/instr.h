// instr.h: the flags and commands for instrumentation profiles.
#pragma once
#include "kinds/kind.h"

extern const struct kind instr_kind;
extern const struct flag_group instr_merge_flags, instr_raw_flags, instr_show_flags,
	instr_overlap_flags;

// merge --raw.
bool instr_raw_is_wanted(const struct call *call);
struct job *instr_raw_job(const struct call *call, struct error *err);

// Whether show was given --showcs.
bool instr_shows_context_sensitive(const struct call *call);

bool instr_show(const struct call *call, struct sources *sources, struct output *out,
                struct error *err);
bool instr_overlap(const struct call *call, struct sources *sources, struct output *out,
                   struct error *err);
