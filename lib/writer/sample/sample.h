// sample.h: writes a sample profile in any encoding.
#pragma once
#include "base/context.h"
#include "format/sample/sample.h"
#include "io/output.h"
#include "model/sample/sample.h"

// Zeroed, it asks for the plain extensible encoding of the newest LLVM.
struct sample_write_options {
	enum sample_encoding encoding;
	uint64_t llvm;         // The release whose bytes to write, or 0.
	uint64_t afdo_version; // 0 for the default.
	uint64_t version;      // Of LLVM's binary encodings; 0 for the default.
	uint64_t size_limit;   // If not 0, the coldest roots are dropped until the file fits.
	bool split;            // Sets the roots without callees apart.
	bool summary_per_context;
	bool hash_names, compress, partial, vtables,
		unique_mark; // For the extensible encoding alone.
};

// What that release of LLVM writes unless told otherwise. llvm may be 0.
enum sample_encoding sample_default_encoding(uint64_t llvm);

// "extensible binary", "text" and so on.
const char *sample_encoding_title(enum sample_encoding encoding);

// Checks what does not depend on the profile.
bool sample_write_check(const struct sample_write_options *options, struct error *err);

// Whether names keep their source files. Otherwise sample_drop_source_files must come first.
bool sample_write_keeps_source_files(const struct sample_write_options *options);

// The profile must be sorted. Its summary is replaced, and a size limit may drop roots.
bool sample_write(struct sample_profile *profile, const struct sample_write_options *options,
                  const struct context *context, struct output *out, struct error *err);
