// raw_fingerprint.h: tells, in one pass, whether a raw profile's binary is known.
#pragma once
#include "base/pool.h"
#include "format/instr/raw.h"
#include "hash/fingerprint.h"

// Covers all that the records and names say, but not where the program was loaded: function
// addresses count only by their distance from the first one.
struct fingerprint raw_fingerprint(const struct raw_module *module, struct pool *pool);

// Covers only the version, the flags and the sizes.
struct fingerprint raw_header_fingerprint(const struct raw_module *module);
