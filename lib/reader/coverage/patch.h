// patch.h: reads a unified diff, as git or diff -u writes it.
#pragma once
#include "base/error.h"
#include "model/coverage/patch.h"

// Text around the diff, such as a mail's, is passed over. Free the patch after a failure too.
bool patch_read(struct span text, struct patch *patch, struct error *err);

// The first line at which text is not what the patch leaves in that file; 0 if it fits.
uint32_t patch_find_misfit(const struct patch_file *file, struct span text);
