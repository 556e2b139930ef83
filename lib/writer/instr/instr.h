// instr.h: writes instrumentation profiles.
#pragma once
#include "base/buffer.h"
#include "base/context.h"
#include "format/instr/instr.h"
#include "format/instr/raw_sum.h"
#include "format/llvm_release.h"
#include "io/output.h"
#include "model/instr/instr.h"

// indexed.c: writes an indexed file, front to back, so that it can go into a pipe.

struct indexed_options {
	const struct indexed_version *version;
	const struct llvm_release *release;
	// If not NULL, it builds the MemProf section, which will start at that offset of the file.
	bool (*put_memprof)(void *memprof, uint64_t offset, struct buffer *section,
	                    struct error *err);
	void *memprof;
	// Each record with a narrow hash is also found under the 15 hashes that differ from it in
	// the top 4 bits. LLVM lists the entries, but looks names up through the bucket array. So
	// the aliases go in a second copy of the bucket, at the end of the file, which the array
	// names.
	bool with_aliases;
};

// The profile is a finished sum. Warns of data that the version has no room for.
bool instr_indexed_write(const struct instr_profile *profile, const struct indexed_options *options,
                         const struct context *context, struct output *out, struct error *err);

// Appends the size of a compressed list of names, the list, and its padding.
void instr_name_list_write(const struct span *names, size_t count, struct buffer *out);

// raw.c: writes a sum of raw profiles as one that its program takes for its own.

void instr_raw_write(const struct raw_total *totals, size_t count, struct output *out);

// text.c: writes the text format.

void instr_text_write(const struct instr_profile *profile, const struct llvm_release *release,
                      const struct context *context, struct output *out);
