// subtract.h: takes the counts of one finished sum off another, floored at zero.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "model/instr/instr.h"

// Every function stays in the profile, and so do its traces and binary ids. It is an error if
// the two count different things. path names other in messages.
bool instr_subtract(struct instr_profile *profile, const struct instr_profile *other,
                    const char *path, const struct context *context, struct error *err);
