// memprof.h: writes the MemProf section of an indexed file, in any version.
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/pool.h"
#include "format/memprof/memprof.h"

struct memprof_section_options {
	const struct memprof_section_version *version;
	struct memprof_schema schema;
	uint64_t offset; // Of the section in the file.
	struct pool *pool;
};

// out is empty. What the version has no room for is left out.
bool memprof_section_write(const struct memprof_profile *profile,
                           const struct memprof_section_options *options, struct buffer *out,
                           struct error *err);
