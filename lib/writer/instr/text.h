// text.h: writes the text format.
#pragma once
#include "format/llvm_release.h"
#include "io/output.h"
#include "model/instr/instr.h"

void instr_text_write(const struct instr_profile *profile, const struct llvm_release *release,
                      struct pool *pool, struct output *out);
