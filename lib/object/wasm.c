#include "object/internal.h"

#define SECTION_CUSTOM 0
#define SECTION_DATA 11
#define SEGMENT_IS_PASSIVE 1
#define SEGMENT_NAMES_MEMORY 2
#define NAMES_OF_SEGMENTS 9   // A subsection of "name", in a linked module.
#define LINKING_OF_SEGMENTS 5 // A subsection of "linking", in an object file.

enum opcode { OP_END = 0x0b, OP_GLOBAL = 0x23, OP_CONST_32 = 0x41, OP_CONST_64 = 0x42 };

typedef VECTOR(struct object_section) section_list;

static struct span take_sized(struct cursor *c, const char *what)
{
	return cursor_span(c, cursor_uleb(c, what), what);
}

static void skip_address(struct cursor *c)
{
	const char *what = "a data segment";
	for (uint8_t op; (op = cursor_u8(c, what)) != OP_END && cursor_ok(c);) {
		bool has_more = op == OP_GLOBAL || op == OP_CONST_32 || op == OP_CONST_64;
		while (has_more)
			has_more = cursor_u8(c, what) & 0x80;
	}
}

static void read_segments(struct cursor c, section_list *segments)
{
	const char *what = "a data segment";
	for (uint64_t left = cursor_uleb(&c, what); left && cursor_ok(&c); left--) {
		uint64_t flags = cursor_uleb(&c, what);
		if (flags & SEGMENT_NAMES_MEMORY)
			cursor_uleb(&c, what);
		if (!(flags & SEGMENT_IS_PASSIVE))
			skip_address(&c);
		struct span bytes = take_sized(&c, what);
		*vector_push(segments) =
			(struct object_section){.size = bytes.size, .bytes = bytes};
	}
}

static void name_segments(struct cursor c, bool is_linking, section_list *segments)
{
	const char *what = "the names of the data segments";
	if (is_linking)
		cursor_uleb(&c, what); // Version.
	while (cursor_left(&c) && cursor_ok(&c)) {
		uint8_t type = cursor_u8(&c, what);
		struct cursor names = cursor_section(&c, cursor_uleb(&c, what), what);
		if (type != (is_linking ? LINKING_OF_SEGMENTS : NAMES_OF_SEGMENTS))
			continue;
		uint64_t count = cursor_uleb(&names, what);
		for (uint64_t i = 0; i < count && cursor_ok(&names); i++) {
			uint64_t index = is_linking ? i : cursor_uleb(&names, what);
			struct span name = take_sized(&names, what);
			if (index < segments->count)
				segments->items[index].name = name;
			if (is_linking) {
				cursor_uleb(&names, what); // Alignment.
				cursor_uleb(&names, what); // Flags.
			}
		}
	}
}

void wasm_parse(struct cursor c, struct object *object, struct arena *arena)
{
	section_list sections = {0};
	CLEANUP(vector_free) section_list segments = {0};
	object->is_linked = true;
	cursor_take(&c, 8, 1, "the WebAssembly header");
	while (cursor_left(&c) && cursor_ok(&c)) {
		uint8_t type = cursor_u8(&c, "a section");
		struct cursor body = cursor_section(&c, cursor_uleb(&c, "a section"), "a section");
		if (type == SECTION_DATA)
			read_segments(body, &segments);
		if (type != SECTION_CUSTOM)
			continue;
		struct span name = take_sized(&body, "a section's name");
		struct span bytes = object_bytes(body, 0, cursor_left(&body), "a section");
		*vector_push(&sections) = (struct object_section){name, 0, bytes.size, bytes};
		bool is_linking = span_equal(name, span_of("linking"));
		object->is_linked &= !is_linking;
		if (is_linking || span_equal(name, span_of("name")))
			name_segments(body, is_linking, &segments);
		else if (span_equal(name, span_of("build_id")))
			object->build_id = take_sized(&body, "the build id");
	}
	for (size_t i = 0; i < segments.count; i++)
		*vector_push(&sections) = segments.items[i];
	ARENA_TAKE(arena, &sections, &object->sections, &object->num_sections);
}
