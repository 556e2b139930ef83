// instr.h: the flags and commands for instrumentation profiles.
#pragma once
#include "kind.h"

extern const struct kind instr_kind;
