// fold_removal.h: deletes merged inputs, and writes that intent down for whoever comes next.
#pragma once
#include "base/arena.h"
#include "base/buffer.h"
#include "base/context.h"
#include "base/error.h"
#include <sys/stat.h>

// Enough to tell that a file has been written to or replaced.
struct file_state {
	uint64_t inode, size, modified_ns;
};

struct removal {
	const char *path;
	struct file_state state; // When it was read.
	bool sets_aside;         // Not all of it was merged, so it is renamed instead.
};

typedef VECTOR(struct removal) removals;

struct removal removal_of(const char *path, const struct stat *status, bool sets_aside);

// Whether a process has the file open or mapped for writing. False if the system does not tell.
bool removal_has_writer(const char *path);

// Removes the files that have not changed, and warns of the others.
bool removals_run(const removals *list, const struct context *context, struct error *err);

// witness is the file that becomes the output, or NULL if that cannot be told yet.
bool removals_to_note(const removals *list, const char *output, const char *witness,
                      struct buffer *note, struct error *err);

enum removal_verdict {
	REMOVALS_VOID,   // The output never got these inputs.
	REMOVALS_DUE,    // The output is the witness.
	REMOVALS_UNKNOWN // The note has no witness, or something else has replaced the output.
};

enum removal_verdict removals_from_note(struct span note, const char *output, struct arena *arena,
                                        removals *list);
