// scopes.h: splits a readable C++ or Rust name into the scopes that the treemap groups by.
#pragma once
#include "base/span.h"

// Stated limit: scopes nested more deeply stay in the last part.
#define SCOPES_LIMIT 24

// The outermost scope first, and last the function itself. The parts point into the name.
struct scopes {
	struct span parts[SCOPES_LIMIT + 1];
	size_t count;
};

// Scopes lose their template arguments, so that all instances fall together. A return type is
// dropped, and a method of a Rust trait goes under the type that implements it.
struct scopes scopes_of(struct span name);
