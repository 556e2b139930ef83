// indexed.h: writes an indexed file, front to back, so that it can go into a pipe.
#pragma once
#include "base/context.h"
#include "format/instr/indexed.h"
#include "format/llvm_release.h"
#include "io/output.h"
#include "model/instr/instr.h"

struct indexed_options {
	const struct indexed_version *version;
	const struct llvm_release *release;
	// If not NULL, it builds the MemProf section, which will start at that offset of the file.
	bool (*put_memprof)(void *memprof, uint64_t offset, struct buffer *section,
	                    struct error *err);
	void *memprof;
};

// The profile is a finished sum. Warns of data that the version has no room for.
bool instr_indexed_write(const struct instr_profile *profile, const struct indexed_options *options,
                         const struct context *context, struct output *out, struct error *err);
