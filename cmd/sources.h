// sources.h: the input files that a command line names, and their kind. Zeroed is empty.
#pragma once
#include "cli/flags.h"
#include "pipeline/driver.h"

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
	const word_list
		*includes;  // If there are any, a folder gives only the files that match one.
	bool takes_missing; // A path that does not exist becomes a file that fails to open.
};

// Paths live as long as the call, so that an error may borrow them.
struct sources sources_new(struct call *call);
void sources_free(struct sources *sources);

// A file, a folder, or "-".
bool sources_add(struct sources *sources, const char *path, uint64_t weight, struct error *err);

// Each of the call's operands, with weight 1.
bool sources_add_operands(struct sources *sources, const struct call *call, struct error *err);

// "WEIGHT,PATH".
bool sources_add_weighted(struct sources *sources, const char *text, struct error *err);

// A file with a line "PATH" or "WEIGHT,PATH" for each input.
bool sources_add_list(struct sources *sources, const char *list, struct error *err);

// Keeps the files from index first on that keeps() accepts, in their order.
void sources_filter(struct sources *sources, size_t first,
                    bool (*keeps)(void *state, const struct merge_source *file), void *state);

bool sources_is_gcda_in_folder(const struct merge_source *file);

// The kind that was asked for; else gcda if a folder holds a *.gcda; else that of the first
// recognized file; else instr. For gcda, the other files of folders are dropped.
enum profile_kind sources_settle_kind(struct sources *sources, enum profile_kind asked);
