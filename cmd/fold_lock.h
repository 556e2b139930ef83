// fold_lock.h: the lock of merge --append, a file beside the output. The kernel frees it when its
// holder dies, so a leftover file blocks nobody. It can carry a note to the next holder.
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "io/temporary.h"

// A zeroed lock is not held.
struct fold_lock {
	const char *output;
	struct buffer path;
	int fd;
	bool is_held;
	bool is_foreign; // Another user made it, so its note is not to be obeyed.
	struct temporary
		*temporary; // Set while there is no note, and so no reason to keep the file.
};

// Waits as long as it takes.
bool fold_lock_take(struct fold_lock *lock, const char *output, struct error *err);

bool fold_lock_read_note(const struct fold_lock *lock, struct buffer *note, struct error *err);

// Replaces the note, and returns once it is on disk.
bool fold_lock_write_note(struct fold_lock *lock, struct span note, struct error *err);

// Deletes the file too, unless it holds a note.
void fold_lock_release(struct fold_lock *lock);
