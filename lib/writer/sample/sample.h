// sample.h: writes a sample profile in any encoding.
#pragma once
#include "base/context.h"
#include "format/sample/sample.h"
#include "io/output.h"
#include "model/sample/sample.h"

enum sample_encoding { SAMPLE_EXTENSIBLE, SAMPLE_TEXT, SAMPLE_BINARY, SAMPLE_GCC };

// Zeroed, it asks for the plain extensible encoding of LLVM_DEFAULT.
struct sample_write_options {
	enum sample_encoding encoding;
	uint64_t llvm;         // The release whose bytes to write, or 0.
	uint64_t afdo_version; // 0 for the default.
	uint64_t size_limit;   // If not 0, the coldest roots are dropped until the file fits.
	bool split;            // Sets the roots without callees apart.
	bool summary_per_context;
	bool hash_names, compress, partial, vtables; // For the extensible encoding alone.
};

// What that release of LLVM writes unless told otherwise. llvm may be 0.
enum sample_encoding sample_default_encoding(uint64_t llvm);

// Checks what does not depend on the profile, and warns of options that the encoding ignores.
bool sample_write_check(const struct sample_write_options *options, const struct context *context,
                        struct error *err);

// The profile must be sorted. Its summary is replaced, and a size limit may drop roots.
bool sample_write(struct sample_profile *profile, const struct sample_write_options *options,
                  const struct context *context, struct output *out, struct error *err);
