// object.h: the sections and build id of programs, libraries and object files, for any target.
// It reads ELF, Mach-O, COFF and WebAssembly, alone, in archives or in a universal file.
#pragma once
#include "base/arena.h"
#include "base/cursor.h"
#include "io/input.h"

enum object_format {
	OBJECT_NONE,
	OBJECT_ELF,
	OBJECT_MACHO,
	OBJECT_COFF,
	OBJECT_WASM,
	OBJECT_ARCHIVE, // These two hold objects, and are none themselves.
	OBJECT_UNIVERSAL,
};

// How many of a file's first bytes object_format_of looks at.
#define OBJECT_HEAD 32

enum object_format object_format_of(struct span head);

// A COFF name is cut at '$', and a Mach-O name has no segment. WebAssembly's are its custom
// sections and its named data segments.
struct object_section {
	struct span name;
	uint64_t address, size;
	struct span bytes; // Empty if the file does not hold them, as in a debug-only copy.
};

struct object {
	const char *path; // For messages: the file's, or "ARCHIVE(MEMBER)".
	struct span file; // The whole file that it lies in.
	enum object_format format;
	uint32_t machine; // As the format numbers them.
	bool is_64_bit, big_endian;
	bool is_linked;       // A program or shared library, not a compiler's output.
	struct span build_id; // Empty if it has none.
	struct object_section *sections;
	size_t num_sections;
};

// The objects in one file. A zeroed one is closed.
struct object_file {
	VECTOR(struct object) objects; // One, but for an archive.
	VECTOR(struct input) inputs;   // The file, and the members of a thin archive.
	struct arena arena;
};

// For arch: the only slice of a universal file, or its first.
#define OBJECT_ANY_ARCH "any"

// arch names the slice of a universal file, and must fit any other object. It may be NULL for
// those. An archive's members that are no objects are passed over. Errors name path.
bool object_file_open(struct object_file *file, const char *path, const char *arch,
                      struct error *err);

// Likewise for bytes that the caller keeps alive.
bool object_file_read(struct object_file *file, const char *path, struct span bytes,
                      const char *arch, struct error *err);

void object_file_close(struct object_file *file);

// The next section of that name, or NULL. after is NULL to get the first.
const struct object_section *object_find_section(const struct object *object, const char *name,
                                                 const struct object_section *after);

// Over the section's bytes, in the object's byte order. Its offsets are the file's.
struct cursor object_cursor(const struct object *object, const struct object_section *section,
                            struct error *err);

// Puts FOLDER/.build-id/xx/rest.debug, the place of a binary below a --debug-file-directory.
void object_put_path_by_id(struct buffer *path, const char *folder, struct span build_id);
