// input.h: a file's bytes in memory. A zeroed input is closed. No descriptor stays open.
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "os/os.h"

struct input {
	const char *path;      // Borrowed. "-" is standard input.
	struct span bytes;     // Decompressed, UTF-16 made UTF-8, and without a byte-order mark.
	uint64_t disk_size;    // Before any of that.
	struct os_status file; // When it was opened.
	bool is_stream;        // A pipe or the like, which cannot be opened a second time.
	struct input_mapping *mapping;
	struct buffer copy;
};

// Large files are mapped and small ones read. Sets err->path on failure.
bool input_open(struct input *in, const char *path, struct error *err);

// Stated limit: how much of a stream or of compressed data is read before it is judged.
#define INPUT_HEAD MIB

// The same, but a stream or compressed data that goes on past INPUT_HEAD is refused there unless
// may_be_profile accepts that much of it.
bool input_open_screened(struct input *in, const char *path, bool (*may_be_profile)(struct span),
                         struct error *err);

// For sources and objects, whose paths may come from other files: only a regular file opens, and
// its bytes stay as they are.
bool input_open_verbatim(struct input *in, const char *path, struct error *err);

// False if the file shrank while it was mapped. The rest of its last page then read as zeros.
bool input_is_intact(const struct input *in, struct error *err);

// Like input_open_screened, but "-" is a name like any other, and the file is never mapped: no
// later change to it can reach the bytes or raise SIGBUS.
bool input_open_copy(struct input *in, const char *path, bool (*may_be_profile)(struct span),
                     struct error *err);

// Like input_open, for bytes that the caller keeps alive. name stands in for the path.
bool input_from_memory(struct input *in, const char *name, struct span bytes, struct error *err);

// Lets the system take back the pages of a mapped range. They come back if touched again.
void input_evict(const struct input *in, const void *start, size_t size);

// The path of the input that is mapped there, or NULL.
const char *input_mapped_at(const void *address);

void input_close(struct input *in);
