#include "object/internal.h"

#define PE_OFFSET_AT 0x3c
#define OPTIONAL_HEADER_64 0x20b
#define DEBUG_DIRECTORY 6
#define DEBUG_ENTRY_SIZE 28
#define DEBUG_CODEVIEW 2
#define SECTION_HEADER_SIZE 40

// What /bigobj writes, for more than 65,279 sections, has this id at offset 12.
static const struct span big_object_id = {
	"\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8", 16};

struct file_header {
	uint32_t num_sections;
	uint64_t strings_offset; // 0 if there are none.
	uint64_t image_base;
	uint32_t debug_address, debug_size;
};

static bool is_big_object(struct span head)
{
	return head.size >= 12 && span_starts_with(head, (struct span){"\0\0\xff\xff", 4}) &&
	       span_starts_with(span_from(head, 12), big_object_id);
}

bool coff_is_object(struct span head)
{
	if (is_big_object(head))
		return true;
	if (head.size < 20 || load_u16(head.data + 16, false)) // It has no optional header.
		return false;
	uint16_t machine = load_u16(head.data, HOST_IS_BIG_ENDIAN);
	return arch_of_object(&(struct object){.format = OBJECT_COFF, .machine = machine});
}

static void read_optional_header(struct cursor c, struct object *object, struct file_header *header)
{
	const char *what = "the PE header";
	object->is_64_bit = cursor_u16(&c, what) == OPTIONAL_HEADER_64;
	cursor_take(&c, object->is_64_bit ? 22 : 26, 1, what);
	header->image_base = object_word(&c, object, what);
	cursor_take(&c, object->is_64_bit ? 76 : 60, 1, what);
	if (cursor_u32(&c, what) <= DEBUG_DIRECTORY)
		return;
	cursor_take(&c, DEBUG_DIRECTORY, 8, what);
	header->debug_address = cursor_u32(&c, what);
	header->debug_size = cursor_u32(&c, what);
}

// Leaves c at the section headers.
static struct file_header read_file_header(struct cursor *c, struct object *object)
{
	const char *what = "the COFF header";
	struct span bytes = object_bytes(*c, 0, cursor_left(c), what);
	bool is_big = is_big_object(bytes);
	struct file_header header = {0};
	object->is_linked = span_starts_with(bytes, span_of("MZ"));
	if (object->is_linked) {
		struct cursor pointer = object_range(*c, PE_OFFSET_AT, 4, what);
		cursor_take(c, cursor_u32(&pointer, what), 1, what);
		if (!span_equal(cursor_span(c, 4, what), (struct span){"PE\0", 4}))
			error_at_offset(c->err, c->pos, "the PE signature is missing");
	}
	cursor_take(c, is_big ? 6 : 0, 1, what);
	object->machine = cursor_u16(c, what);
	cursor_take(c, is_big ? 36 : 0, 1, what);
	header.num_sections = is_big ? cursor_u32(c, what) : cursor_u16(c, what);
	cursor_take(c, is_big ? 0 : 4, 1, what); // Time.
	uint64_t symbols_offset = cursor_u32(c, what);
	uint64_t num_symbols = cursor_u32(c, what);
	if (symbols_offset)
		header.strings_offset = symbols_offset + num_symbols * (is_big ? 20 : 18);
	if (is_big)
		return header;
	uint16_t optional_size = cursor_u16(c, what);
	cursor_u16(c, what); // Flags.
	struct cursor optional = cursor_section(c, optional_size, what);
	if (object->is_linked)
		read_optional_header(optional, object, &header);
	return header;
}

// A name of over 8 bytes is "/N", an offset into the strings; "//N" has N in base 64.
static struct span full_name(struct cursor whole, const struct file_header *header,
                             struct span name)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint64_t offset = 0;
	if (!header->strings_offset || !span_starts_with(name, span_of("/")))
		return name;
	if (span_starts_with(name, span_of("//"))) {
		for (size_t i = 2; i < name.size; i++)
			offset = offset * 64 + strcspn(digits, (char[]){name.data[i], '\0'});
	} else if (!span_to_decimal(span_from(name, 1), &offset)) {
		return name;
	}
	cursor_take(&whole, header->strings_offset + offset, 1, "the section names");
	return cursor_string(&whole, "the section names");
}

// The id is the GUID that also names the image's .pdb file.
static void find_build_id(struct cursor whole, struct cursor entries, struct object *object)
{
	const char *what = "the debug directory";
	while (cursor_left(&entries) >= DEBUG_ENTRY_SIZE && cursor_ok(&entries)) {
		cursor_take(&entries, 12, 1, what);
		uint32_t type = cursor_u32(&entries, what), size = cursor_u32(&entries, what);
		cursor_u32(&entries, what); // Address.
		uint32_t offset = cursor_u32(&entries, what);
		if (type == DEBUG_CODEVIEW && size >= 20)
			object->build_id = object_bytes(whole, offset + UINT64_C(4), 16, what);
	}
}

void coff_parse(struct cursor whole, struct object *object, struct arena *arena)
{
	const char *what = "the section headers";
	struct cursor c = whole;
	struct file_header header = read_file_header(&c, object);
	c = cursor_section(&c, (uint64_t)header.num_sections * SECTION_HEADER_SIZE, what);
	if (!cursor_ok(&c))
		return;
	object->sections = ARENA_ZEROED(arena, struct object_section, header.num_sections);
	while (cursor_left(&c) && cursor_ok(&c)) {
		struct object_section *section = &object->sections[object->num_sections++];
		struct span name = object_name_before(cursor_span(&c, 8, what), '\0');
		section->name = object_name_before(full_name(whole, &header, name), '$');
		uint32_t loaded_size = cursor_u32(&c, what), address = cursor_u32(&c, what);
		uint32_t stored_size = cursor_u32(&c, what), offset = cursor_u32(&c, what);
		cursor_take(&c, 16, 1, what);
		section->address = header.image_base + address;
		section->size = object->is_linked ? loaded_size : stored_size;
		if (offset)
			section->bytes = object_bytes(whole, offset,
			                              MIN(section->size, stored_size), "a section");
		uint64_t debug_at = (uint64_t)header.debug_address - address;
		if (header.debug_size && debug_at < section->bytes.size)
			find_build_id(whole,
			              object_range(whole, offset + debug_at, header.debug_size,
			                           "the debug directory"),
			              object);
	}
}
