// append.h: merge --append and --remove-inputs. Without them, this only commits the output.
// At every moment an input's counts are in the output, or in the input, or in both. While they are
// in both, a note in the lock file tells the next call which inputs to delete.
#pragma once
#include "algo/table.h"
#include "base/cursor.h"
#include "io/output.h"
#include "pipeline/sources.h"

// append_lock.c: a file beside the output. The system frees the lock when its holder dies, so a
// leftover file blocks nobody.

// A zeroed lock is not held.
struct append_lock {
	const char *output;
	struct buffer path;
	int fd;
	uint64_t note_size;
	bool is_held;
	bool is_foreign; // Another user made it, so its note is not to be obeyed.
	// Set while there is no note, and so no reason to keep the file.
	struct temporary *temporary;
};

// Waits as long as it takes.
bool append_lock_take(struct append_lock *lock, const char *output, struct error *err);

bool append_lock_read_note(const struct append_lock *lock, struct buffer *note, struct error *err);

// Adds to the note, and returns once that is on disk. Without the lock, these two do nothing.
bool append_lock_add_note(struct append_lock *lock, struct span part, struct error *err);
bool append_lock_clear_note(struct append_lock *lock);

// Deletes the file too, unless it holds a note.
void append_lock_release(struct append_lock *lock);

// append_removal.c: deletes merged inputs, and writes that intent down for the next call.

// Enough to tell that a file has been written to or replaced.
struct file_state {
	uint64_t inode, size, modified_ns;
};

struct file_state file_state_of(const struct os_status *status);
bool file_is_in_state(const struct os_status *status, struct file_state state);

// The fields of a note. A path is made absolute, given the current folder.
void note_put_state(struct buffer *note, struct file_state state);
void note_put_path(struct buffer *note, const char *folder, const char *path);
struct file_state note_take_state(struct cursor *c);
const char *note_take_path(struct cursor *c, struct arena *arena);

enum removal_action {
	REMOVAL_DELETE,
	REMOVAL_SET_ASIDE, // Not all of it was merged, so it is renamed instead.
	REMOVAL_KEEP,      // It is only listed, so that a repeated call does not add it again.
};

struct removal {
	const char *path;
	struct file_state state; // When it was read.
	enum removal_action action;
};

typedef VECTOR(struct removal) removals;

// Lists the source, if it is a profile in a file and the output holds some or all of it.
void removals_add(removals *list, const struct merge_source *source, bool keeps);

// Removes the files that have not changed, and warns of the others.
bool removals_run(const removals *list, const struct context *context, struct error *err);

// staged is the file that becomes the output, or the output itself if that is a folder.
bool removals_to_note(const removals *list, const char *output, const char *staged,
                      struct buffer *note, struct error *err);

enum removal_verdict {
	REMOVALS_VOID,   // The output never got these inputs.
	REMOVALS_DUE,    // The output is the staged file.
	REMOVALS_UNKNOWN // Something else has replaced the output.
};

enum removal_verdict removals_from_note(struct span note, const char *output, struct arena *arena,
                                        removals *list);

// append.c

struct merge_run;

// Waits for the lock, completes a call that was stopped, and makes the total so far the first
// source. Gather the inputs after this, as the last holder may have deleted some.
bool append_begin(struct merge_run *run, struct error *err);

// Drops the inputs that must not be added: the total itself, and files still being written.
bool append_pick_inputs(struct merge_run *run, struct error *err);

// False if there is nothing to add, with an error if that breaks a limit of the tally.
bool append_has_work(struct merge_run *run, struct error *err);

// From here until the note is cleared, the next holder of the lock can complete this call.
bool append_note_removals(struct merge_run *run, const removals *list, const char *staged,
                          struct error *err);

// Commits the output, then removes the inputs. It refuses to lose what the old output held.
bool append_commit_file(struct merge_run *run, struct output *out, struct error *err);

// Likewise for the staged files of an output folder, under either flag. All are replaced or none.
bool append_commit_folder(struct merge_run *run, struct output *outputs, size_t count,
                          struct error *err);

// append_folder.c

#define FOLDER_NOTE_MARK "proftool replacements 1\n"

// Puts the staged files in place and notes the inputs to remove, or leaves the folder as it was.
bool append_replace_files(struct merge_run *run, struct output *outputs, size_t count,
                          const removals *inputs, struct error *err);

// Undoes or completes that step of a stopped call, whose note starts with FOLDER_NOTE_MARK.
bool append_recover_folder(struct merge_run *run, struct span note, removals *pending,
                           enum removal_verdict *verdict, struct error *err);
