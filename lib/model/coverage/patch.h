// patch.h: what a unified diff does to each file.
#pragma once
#include "model/coverage/coverage.h"

// A line that the file has after the change, without the white space at its end.
struct patch_line {
	uint32_t line;
	struct span text;
};

// From this line on, an unchanged line was old_line + (its number - line) before the change.
struct patch_shift {
	uint32_t line, old_line;
};

struct patch_file {
	const char *old_name, *name; // Without git's a/ and b/. NULL if there is no such file.
	line_ranges changed;         // Added or changed.
	VECTOR(struct patch_line) lines;
	VECTOR(struct patch_shift) shifts; // Ascending.
	struct coverage_source *source;    // Once it is matched with one.
};

// Zeroed is empty. The lines borrow from the diff's text.
struct patch {
	VECTOR(struct patch_file) files;
	struct arena arena;
};

static inline void patch_free(struct patch *patch)
{
	for (size_t i = 0; i < patch->files.count; i++) {
		vector_free(&patch->files.items[i].changed);
		vector_free(&patch->files.items[i].lines);
		vector_free(&patch->files.items[i].shifts);
	}
	vector_free(&patch->files);
	arena_free(&patch->arena);
}
