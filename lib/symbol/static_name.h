// static_name.h: profiles tell static functions apart by putting a source path before the name.
#pragma once
#include "base/span.h"

// The PATH of "PATH;NAME", or of "PATH:NAME" as front-end profiles and clang up to 17 have it.
// Empty if the symbol has none.
struct span static_name_path(struct span symbol);
