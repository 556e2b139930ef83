// md5.h: the hash by which LLVM's profiles refer to a name: the first 8 bytes of its MD5.
#pragma once
#include "base/span.h"

#define MD5_BYTES 16

void md5_whole(struct span text, uint8_t digest[MD5_BYTES]);
uint64_t md5_name(struct span name);

// The same for many names, several times as fast: it hashes 16 side by side.
void md5_names(const struct span *names, size_t count, uint64_t *hashes);

// md5_names chooses the best at run time. A processor that has one has those before it.
enum md5_method { MD5_PORTABLE, MD5_NEON, MD5_AVX2 = MD5_NEON, MD5_AVX512 };

enum md5_method md5_best_method(void);
void md5_names_by(enum md5_method method, const struct span *names, size_t count, uint64_t *hashes);
