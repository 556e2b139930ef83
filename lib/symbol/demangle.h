// demangle.h: the parts of a function's name in a profile, and readable C++ and Rust symbols.
#pragma once
#include "base/arena.h"
#include "base/buffer.h"
#include "base/pool.h"

// Stated limit: a symbol whose readable form is longer than this stays as it is.
#define DEMANGLE_LIMIT (64 * KIB)

// Profiles tell static functions apart by a source path before the name. This gives the PATH of
// "PATH;NAME", or of "PATH:NAME" as front-end profiles and clang up to 17 have it; else it is
// empty.
struct span static_name_path(struct span symbol);

// The C++ or Rust symbol that ends a profile's name, after the "FILE;" or "FILE:" that a static
// function has. It is empty, and lies at the name's end, if there is none.
struct span demangle_find_symbol(struct span name);

// Appends the name with its symbol made readable. False, with nothing appended, if it has none
// that parses.
bool demangle_put(struct buffer *out, struct span name);

// The readable name, in the arena; or else the name itself.
struct span demangle(struct arena *arena, struct span name);

// Replaces count names, which lie stride bytes apart, with their readable forms.
void demangle_all(struct pool *pool, struct arena *arena, struct span *first, size_t count,
                  size_t stride);
