// gcda.h: the flags and commands for GCC's .gcda files.
#pragma once
#include "kind.h"

extern const struct kind gcda_kind;
