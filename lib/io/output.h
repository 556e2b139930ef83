// output.h: a result that appears whole or not at all. A zeroed output is safe to discard.
// A regular file is replaced by rename, and keeps its owner and permissions; a symbolic link stays
// one. A pipe, a device and "-" (standard output) are written in place.
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/pool.h"
#include "io/temporary.h"

struct output {
	struct buffer pending; // Put bytes here. output_drain and output_commit write them.
	bool durable;          // Set it to have output_commit wait until the file is on disk.

	const char *path; // Borrowed.
	enum { OUTPUT_CLOSED, OUTPUT_MEMORY, OUTPUT_STANDARD, OUTPUT_IN_PLACE, OUTPUT_RENAME } mode;
	int fd;
	bool escapes;
	int write_errno; // The first failure. Later writes are dropped; output_commit reports it.
	uint64_t written;
	char *target;
	struct temporary *temporary;
};

bool output_open(struct output *out, const char *path, struct error *err);

// Puts the path of ".proftool-NAME.SUFFIX" beside the file that output_open(path) would replace.
void output_sibling(const char *path, const char *suffix, struct buffer *sibling);

// Everything stays in pending, for the caller to take.
void output_to_memory(struct output *out);

bool output_is_terminal(const struct output *out);

// For text with names from a profile. On a terminal, control characters other than tab and line
// feed are then written as \xNN, so that a name cannot steer it.
void output_guard_terminal(struct output *out);

// The bytes put so far.
static inline uint64_t output_position(const struct output *out)
{
	return out->written + out->pending.size;
}

// Writes pending out if it has grown large. Call it now and then, between items.
void output_drain(struct output *out);

// Appends a large block without copying it.
void output_write(struct output *out, struct span bytes);

// Has the pool's threads fill pieces 0 to count - 1, and appends them in order.
void output_pieces(struct output *out, struct pool *pool, size_t count,
                   void (*fill)(void *shared, size_t index, struct buffer *piece), void *shared);

// Does all of output_commit but the rename, and frees the descriptor. Nothing may be put after it.
// Stage several files before you commit any, and a full disk replaces none.
bool output_stage(struct output *out, struct error *err);

// Makes the result appear. On failure the old file stays as it was.
bool output_commit(struct output *out, struct error *err);

// Releases the output. If it was not committed, nothing of it is left. Fits CLEANUP.
void output_discard(struct output *out);
