// tracefile.h: reads lcov's tracefiles, as any of their producers writes them.
#pragma once
#include "base/error.h"
#include "model/coverage/coverage.h"

// Zeroed is empty. Names borrow from the text that was read.
struct tracefile {
	struct coverage coverage; // Each source is sorted.
	// Oddities for the caller to warn of, each with the first line that shows it, or 0.
	uint64_t negative_count_line, unknown_record_line;
	struct span unknown_record;
};

// Free file->coverage after a failure too.
bool tracefile_read(struct span text, struct tracefile *file, struct error *err);
