// memprof.h: the flags and commands for MemProf profiles.
#pragma once
#include "kind.h"

extern const struct kind memprof_kind;
