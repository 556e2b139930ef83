#include "object/internal.h"

#define CLASS_64 2
#define DATA_BIG_ENDIAN 2
#define TYPE_RELOCATABLE 1
#define SECTION_NULL 0
#define SECTION_NOTE 7
#define SECTION_WITHOUT_BYTES 8
#define INDEX_IS_ELSEWHERE 0xffff
#define NOTE_BUILD_ID 3

struct section_header {
	uint32_t name, type, link;
	uint64_t address, offset, size;
};

struct section_table {
	uint64_t offset, count;
	uint32_t width, names_index;
};

static struct section_header read_section_header(struct cursor whole, const struct object *object,
                                                 const struct section_table *table, uint64_t index)
{
	const char *what = "the section headers";
	struct cursor c =
		object_range(whole, table->offset + index * table->width, table->width, what);
	struct section_header header = {0};
	header.name = cursor_u32(&c, what);
	header.type = cursor_u32(&c, what);
	object_word(&c, object, what); // Flags.
	header.address = object_word(&c, object, what);
	header.offset = object_word(&c, object, what);
	header.size = object_word(&c, object, what);
	header.link = cursor_u32(&c, what);
	return header;
}

static struct section_table read_file_header(struct cursor whole, struct object *object)
{
	const char *what = "the ELF header";
	struct cursor c = whole;
	struct section_table table = {0};
	cursor_take(&c, 16, 1, what);
	object->is_linked = cursor_u16(&c, what) != TYPE_RELOCATABLE;
	object->machine = cursor_u16(&c, what);
	cursor_u32(&c, what);          // Version.
	object_word(&c, object, what); // Entry point.
	object_word(&c, object, what); // Program headers.
	table.offset = object_word(&c, object, what);
	cursor_take(&c, 10, 1, what); // Flags, and three sizes.
	table.width = cursor_u16(&c, what);
	table.count = cursor_u16(&c, what);
	table.names_index = cursor_u16(&c, what);
	if (!table.offset)
		return (struct section_table){0};
	// Numbers past 16 bits stand in the first section header.
	struct section_header first = read_section_header(whole, object, &table, 0);
	if (!table.count)
		table.count = first.size;
	if (table.names_index == INDEX_IS_ELSEWHERE)
		table.names_index = first.link;
	cursor_take(&whole, table.offset, 1, "the section headers");
	cursor_take(&whole, table.count, table.width, "the section headers");
	return table;
}

// Notes of other layouts exist, so one that does not parse is no error.
static void find_build_id(struct cursor notes, struct object *object)
{
	notes.err = &(struct error){0};
	while (cursor_left(&notes) && cursor_ok(&notes)) {
		uint32_t owner_size = cursor_u32(&notes, "a note");
		uint32_t size = cursor_u32(&notes, "a note");
		uint32_t type = cursor_u32(&notes, "a note");
		struct span owner = cursor_span(&notes, owner_size, "a note");
		cursor_take(&notes, -owner_size & 3, 1, "a note");
		struct span content = cursor_span(&notes, size, "a note");
		if (type == NOTE_BUILD_ID && span_equal(owner, (struct span){"GNU", 4}))
			object->build_id = content;
		cursor_take(&notes, -size & 3, 1, "a note");
	}
}

void elf_parse(struct cursor c, struct object *object, struct arena *arena)
{
	struct span identity = object_bytes(c, 0, 6, "the ELF header");
	if (!identity.data)
		return;
	object->is_64_bit = identity.data[4] == CLASS_64;
	object->big_endian = identity.data[5] == DATA_BIG_ENDIAN;
	c.swap = object->big_endian != HOST_IS_BIG_ENDIAN;
	struct section_table table = read_file_header(c, object);
	if (!cursor_ok(&c) || !table.count)
		return;
	if (table.names_index >= table.count) {
		error_at_offset(c.err, c.pos, "the ELF header points at no table of section names");
		return;
	}
	struct section_header header = read_section_header(c, object, &table, table.names_index);
	struct cursor names = object_range(c, header.offset, header.size, "the section names");
	object->sections = ARENA_ARRAY(arena, struct object_section, (size_t)table.count);
	for (uint64_t i = 0; i < table.count && cursor_ok(&c); i++) {
		header = read_section_header(c, object, &table, i);
		if (header.type == SECTION_NULL)
			continue;
		struct cursor name = names;
		cursor_take(&name, header.name, 1, "the section names");
		struct object_section *section = &object->sections[object->num_sections++];
		*section = (struct object_section){cursor_string(&name, "the section names"),
		                                   header.address, header.size};
		if (header.type != SECTION_WITHOUT_BYTES)
			section->bytes = object_bytes(c, header.offset, header.size, "a section");
		if (header.type == SECTION_NOTE && cursor_ok(&c))
			find_build_id(object_range(c, header.offset, header.size, "a note"),
			              object);
	}
}
