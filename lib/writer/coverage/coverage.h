// coverage.h: writes coverage in the formats that other tools read. The sources must be sorted.
#pragma once
#include "base/context.h"
#include "io/output.h"
#include "model/coverage/coverage.h"

struct tracefile_options {
	uint64_t dialect; // 1 or 2. With 0 it is 1, unless the inputs or conditions call for 2.
	bool skips_functions, skips_branches;
	bool only_totals;
};

bool tracefile_write(const struct coverage *coverage, const struct tracefile_options *options,
                     const struct context *context, struct output *out, struct error *err);

// root is an absolute folder, to which the names of the sources below it are made relative.
void cobertura_write(const struct coverage *coverage, const char *root, struct pool *pool,
                     struct output *out);
