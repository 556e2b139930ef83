// instr_text.h: writes the text format.
#pragma once
#include "base/output.h"
#include "format/llvm_release.h"
#include "model/instr.h"

void instr_text_write(const struct instr_profile *profile, const struct llvm_release *release,
                      struct pool *pool, struct output *out);
