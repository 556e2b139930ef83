// raw_profiles.h: pairs the parts of a raw file with their bytes.
#pragma once
#include "base/arena.h"
#include "format/instr/raw_profile.h"

// file was read from bytes, so they are sound. Gives one profile for each part, in arena.
struct raw_profile *raw_profiles_list(struct span bytes, const struct instr_file *file,
                                      struct arena *arena, struct error *err);
