// internal.h: one parser for each object format, and what they share.
#pragma once
#include "object/object.h"

// Each gets a cursor over just the object, and fills all of it but path, file and format.
void elf_parse(struct cursor c, struct object *object, struct arena *arena);
void macho_parse(struct cursor c, struct object *object, struct arena *arena);
void coff_parse(struct cursor c, struct object *object, struct arena *arena);
void wasm_parse(struct cursor c, struct object *object, struct arena *arena);

// A COFF object file has no magic, only a machine that we know.
bool coff_is_object(struct span head);

// Narrows c, which is over a universal file, to the slice that arch names.
void macho_choose_slice(struct cursor *c, const char *arch);

struct archive_member {
	struct span name;
	struct cursor content; // Empty in a thin archive, whose members are files of their own.
};

struct archive {
	struct cursor c;
	size_t start;
	struct span long_names;
	bool is_thin;
};

struct archive archive_over(struct cursor c);

// Passes over the archive's own tables. False at the end, and on an error.
bool archive_next(struct archive *archive, struct archive_member *member);

// The usual name of the object's architecture, or NULL if we know none.
const char *arch_of_object(const struct object *object);

// The usual name for any of its spellings, or NULL.
const char *arch_of_name(const char *name);

// A cursor over size bytes at an offset from the start of whole, which is at its own start.
static inline struct cursor object_range(struct cursor whole, uint64_t offset, uint64_t size,
                                         const char *what)
{
	cursor_take(&whole, offset, 1, what);
	return cursor_section(&whole, size, what);
}

static inline struct span object_bytes(struct cursor whole, uint64_t offset, uint64_t size,
                                       const char *what)
{
	cursor_take(&whole, offset, 1, what);
	return cursor_span(&whole, size, what);
}

// A field that is as wide as the target's addresses.
static inline uint64_t object_word(struct cursor *c, const struct object *object, const char *what)
{
	return object->is_64_bit ? cursor_u64(c, what) : cursor_u32(c, what);
}

// What precedes the first such byte, or else all.
static inline struct span object_name_before(struct span field, char end)
{
	struct span name = field;
	if (field.size)
		span_split(&field, end, &name);
	return name;
}
