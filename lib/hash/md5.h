// md5.h: the hash by which LLVM's profiles refer to a name: the first 8 bytes of its MD5.
#pragma once
#include "base/span.h"

uint64_t md5_name(struct span name);

// The same for many names, several times as fast: it hashes 16 side by side.
void md5_names(const struct span *names, size_t count, uint64_t *hashes);

// md5_names without the instructions that are chosen at run time.
void md5_names_portable(const struct span *names, size_t count, uint64_t *hashes);
