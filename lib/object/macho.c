#include "object/internal.h"

#define MAGIC_32 0xfeedface
#define MAGIC_64 0xfeedfacf
#define UNIVERSAL_64 0xcafebabf
#define TYPE_OBJECT 1
#define COMMAND_SEGMENT_32 0x1
#define COMMAND_SEGMENT_64 0x19
#define COMMAND_UUID 0x1b
#define SUBTYPE_MASK 0x00ffffff
#define NAME_SIZE 16

typedef VECTOR(struct object_section) section_list;

static void read_segment(struct cursor whole, struct cursor c, const struct object *object,
                         section_list *sections)
{
	const char *what = "a segment command";
	cursor_take(&c, NAME_SIZE, 1, what);
	cursor_take(&c, 3, object->is_64_bit ? 8 : 4, what); // Its address, size and offset.
	bool has_bytes = object_word(&c, object, what) > 0;  // Not so in a .dSYM.
	cursor_take(&c, 2, 4, what);                         // Protections.
	uint32_t count = cursor_u32(&c, what);
	cursor_u32(&c, what); // Flags.
	for (uint32_t i = 0; i < count && cursor_ok(&c); i++) {
		struct object_section *section = vector_push(sections);
		*section = (struct object_section){
			object_name_before(cursor_span(&c, NAME_SIZE, what), '\0')};
		cursor_take(&c, NAME_SIZE, 1, what);
		section->address = object_word(&c, object, what);
		section->size = object_word(&c, object, what);
		uint32_t offset = cursor_u32(&c, what); // 0 for one that is filled with zeros.
		cursor_take(&c, object->is_64_bit ? 7 : 6, 4, what);
		if (has_bytes && offset)
			section->bytes = object_bytes(whole, offset, section->size, "a section");
	}
}

void macho_parse(struct cursor whole, struct object *object, struct arena *arena)
{
	const char *what = "the Mach-O header";
	object->big_endian = whole.data[whole.pos] == MAGIC_32 >> 24;
	whole.swap = object->big_endian != HOST_IS_BIG_ENDIAN;
	struct cursor c = whole;
	object->is_64_bit = cursor_u32(&c, what) == MAGIC_64;
	object->machine = cursor_u32(&c, what);
	cursor_u32(&c, what); // Subtype.
	object->is_linked = cursor_u32(&c, what) != TYPE_OBJECT;
	uint32_t num_commands = cursor_u32(&c, what);
	cursor_take(&c, object->is_64_bit ? 3 : 2, 4, what);
	section_list sections = {0};
	for (uint32_t i = 0; i < num_commands && cursor_ok(&c); i++) {
		uint32_t type = cursor_u32(&c, "a load command");
		uint64_t size = cursor_u32(&c, "a load command");
		struct cursor command = cursor_section(&c, size - 8, "a load command");
		if (type == COMMAND_SEGMENT_32 || type == COMMAND_SEGMENT_64)
			read_segment(whole, command, object, &sections);
		else if (type == COMMAND_UUID)
			object->build_id = cursor_span(&command, 16, "the UUID");
	}
	ARENA_TAKE(arena, &sections, &object->sections, &object->num_sections);
}

// One architecture may have several slices, which the subtype tells apart.
static const char *slice_name(uint32_t machine, uint32_t subtype)
{
	static const struct {
		uint32_t machine, subtype;
		const char *name;
	} variants[] = {
		{0x01000007, 8, "x86_64h"}, {0x0100000c, 2, "arm64e"}, {12, 6, "armv6"},
		{12, 9, "armv7"},           {12, 11, "armv7s"},        {12, 12, "armv7k"},
	};
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		if (variants[i].machine == machine &&
		    variants[i].subtype == (subtype & SUBTYPE_MASK))
			return variants[i].name;
	const char *name =
		arch_of_object(&(struct object){.format = OBJECT_MACHO, .machine = machine});
	return name ? name : "unknown";
}

void macho_choose_slice(struct cursor *whole, const char *arch)
{
	const char *what = "the list of slices";
	struct cursor c = *whole;
	c.swap = !HOST_IS_BIG_ENDIAN;
	const struct object widths = {.is_64_bit = cursor_u32(&c, what) == UNIVERSAL_64};
	uint32_t count = cursor_u32(&c, what);
	CLEANUP(buffer_free) struct buffer names = {0};
	for (uint32_t i = 0; i < count && cursor_ok(&c); i++) {
		uint32_t machine = cursor_u32(&c, what);
		const char *name = slice_name(machine, cursor_u32(&c, what));
		uint64_t offset = object_word(&c, &widths, what);
		uint64_t size = object_word(&c, &widths, what);
		object_word(&c, &widths, what); // Alignment.
		if (arch && (!strcmp(arch, name) || !strcmp(arch, OBJECT_ANY_ARCH))) {
			*whole = object_range(*whole, offset, size, "a slice");
			return;
		}
		buffer_printf(&names, i ? ", %s" : "%s", name);
	}
	error_set(c.err, ERROR_USAGE, "this is a universal binary; -arch must name one of: %s",
	          buffer_string(&names));
}
