// sample.h: the flags and commands for sample profiles.
#pragma once
#include "kind.h"

extern const struct kind sample_kind;
