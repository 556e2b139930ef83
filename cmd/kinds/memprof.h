// memprof.h: the flags and commands for MemProf profiles.
#pragma once
#include "kinds/kind.h"
#include "pipeline/memprof/memprof.h"

extern const struct kind memprof_kind;

// The first is --profiled-binary, for any command that reads raw dumps.
extern const struct flag_group memprof_binary_flags, memprof_merge_flags;

// For a command that has memprof_binary_flags. NULL if the flag was not given.
const char *memprof_binary_of(const struct call *call);

// For merge.
struct memprof_options memprof_options_of(const struct call *call);
