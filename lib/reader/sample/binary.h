// binary.h: the parts that LLVM's raw, compact and extensible encodings share.
#pragma once
#include "base/cursor.h"
#include "reader/sample/builder.h"

enum sample_name_form { NAMES_AS_TEXT, NAMES_AS_ULEB, NAMES_AS_U64 };

struct sample_decoder {
	struct cursor c;
	struct sample_profile *profile;
	// The current tables. They lie in the profile's arena.
	const struct sample_name **names;
	struct sample_root *contexts;
	size_t num_names, num_contexts;
	bool has_vtables;
	bool contexts_are_names; // In brackets, as LLVM 13 writes them.
};

// Passes the magic and checks the version.
bool sample_decode_start(struct cursor *c);

// A number of items, each of which takes at least a byte of what is left.
size_t sample_decode_length(struct cursor *c, const char *what);

uint64_t sample_decode_location(struct cursor *c);

// NULL on failure.
const struct sample_name *sample_decode_name(struct sample_decoder *decoder);
bool sample_decode_key(struct sample_decoder *decoder, struct sample_root *root);

void sample_decode_summary(struct sample_decoder *decoder);
void sample_decode_names(struct sample_decoder *decoder, enum sample_name_form form);

// Up to the end of the cursor. Roots may come to share a key.
void sample_decode_functions(struct sample_decoder *decoder);
