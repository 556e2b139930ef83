// mangled.h: a piece of an Itanium symbol as libiberty's tree. A zeroed one is safe to free.
#pragma once
#include "base/buffer.h"
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> // Where all but Debian put it.
#endif

// Stated limit: longer symbols are not parsed, since that takes a stack frame for each level.
#define MANGLED_LIMIT (4 * KIB)

// An encoding is what follows "_Z".
enum mangled_kind { MANGLED_ENCODING, MANGLED_TYPE };

struct mangled {
	const struct demangle_component *root;
	struct buffer text; // The nodes point into it.
	void *nodes;
};

struct mangled_token {
	struct span text;
	struct span identifier; // The "abc" of "3abc". Empty for any other token.
};

// Takes an identifier or a letter off a text that is not empty, without parsing the rest.
struct mangled_token mangled_take_token(struct span *text);

// False unless all of the text parses.
bool mangled_parse(struct mangled *mangled, enum mangled_kind kind, struct span text);
void mangled_free(struct mangled *mangled);

// Gets the values of the node's children, 0 for one that it lacks.
typedef uint64_t mangled_visit(void *shared, const struct demangle_component *node, uint64_t left,
                               uint64_t right);

// Visits each node once, from the leaves up, and gives the root's value. A constructor or
// destructor counts as a leaf, since its class precedes it in the tree.
uint64_t mangled_walk(const struct mangled *mangled, mangled_visit *visit, void *shared);
