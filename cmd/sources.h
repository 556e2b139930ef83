// sources.h: the input files that a command line names, and their kind. Zeroed is empty.
#pragma once
#include "flags.h"
#include "merge/driver.h"

// An input as it was named.
struct source_root {
	const char *path;
	uint64_t weight;
	bool is_folder;
};

struct sources {
	VECTOR(struct source_root) roots;
	VECTOR(struct merge_source) files; // With each folder replaced by the files below it.
	struct arena *arena;               // Holds the paths.
};

// Paths live as long as the call, so that an error may borrow them.
struct sources sources_new(struct call *call);
void sources_free(struct sources *sources);

// A file, a folder, or "-". It is an error if it does not exist.
bool sources_add(struct sources *sources, const char *path, uint64_t weight, struct error *err);

// Each of the call's operands, with weight 1.
bool sources_add_operands(struct sources *sources, const struct call *call, struct error *err);

// "WEIGHT,PATH".
bool sources_add_weighted(struct sources *sources, const char *text, struct error *err);

// A file with a line "PATH" or "WEIGHT,PATH" for each input.
bool sources_add_list(struct sources *sources, const char *list, struct error *err);

// The kind that was asked for; else gcda if a folder holds a *.gcda; else that of the first
// recognized file; else instr. For gcda, the other files of folders are dropped.
enum profile_kind sources_settle_kind(struct sources *sources, enum profile_kind asked);
