#include "reader/gcda/gcda.h"

#include "algo/table.h"
#include "format/gcda/gcda.h"
#include "format/magic.h"

typedef VECTOR(struct gcda_function) noted_functions;

static const struct gcda_layout *take_header(struct cursor *c)
{
	if (!gcda_take_magic(c, MAGIC_GCNO))
		error_at_offset(c->err, 0, "this is not the magic number of a .gcno file");
	uint32_t version;
	const struct gcda_layout *layout = gcda_take_version(c, &version);
	if (!layout)
		return NULL;
	cursor_u32(c, "the stamp");
	if (layout->has_checksum)
		cursor_u32(c, "the checksum");
	if (layout->notes_have_folder)
		gcda_take_string(c, layout, "the folder's name");
	if (layout->notes_have_flags)
		cursor_u32(c, "the flags");
	return layout;
}

static struct gcda_function take_function(struct cursor *body, const struct gcda_layout *layout)
{
	struct gcda_function function = {0};
	function.ident = cursor_u32(body, "a function");
	function.line_checksum = cursor_u32(body, "a function");
	if (!layout->lacks_cfg_checksum)
		function.cfg_checksum = cursor_u32(body, "a function");
	function.name = gcda_take_string(body, layout, "a function's name");
	if (layout->notes_have_flags)
		cursor_u32(body, "a function");
	function.source = gcda_take_string(body, layout, "a source file's name");
	function.line = cursor_u32(body, "a function");
	return function;
}

static bool read_functions(struct span notes, noted_functions *functions, struct error *err)
{
	struct cursor c = cursor_over(notes, err);
	const struct gcda_layout *layout = take_header(&c);
	for (uint32_t tag; layout && cursor_left(&c) && (tag = cursor_u32(&c, "a record's tag"));) {
		uint64_t size =
			(uint64_t)cursor_u32(&c, "a record's length") * gcda_length_unit(layout);
		struct cursor body = cursor_section(&c, size, "a record");
		if (tag == GCDA_TAG_FUNCTION)
			*vector_push(functions) = take_function(&body, layout);
	}
	return cursor_ok(&c);
}

static uint64_t key_of(const struct gcda_function *function)
{
	return (uint64_t)function->ident << 32 | function->line_checksum;
}

bool gcno_name_functions(struct span notes, struct gcda_file *file, struct error *err)
{
	CLEANUP(vector_free) noted_functions noted = {0};
	if (!read_functions(notes, &noted, err))
		return false;
	CLEANUP(table_free) struct table by_key = {0};
	for (size_t i = 0; i < noted.count; i++) {
		struct gcda_function *note = &noted.items[i];
		note->name = arena_copy_span(&file->arena, note->name);
		note->source = arena_copy_span(&file->arena, note->source);
		table_intern(&by_key, key_of(note), (uint32_t)i);
	}
	for (size_t i = 0; i < file->num_functions; i++) {
		struct gcda_function *function = &file->functions[i];
		uint32_t index =
			function->counters ? table_get(&by_key, key_of(function)) : TABLE_ABSENT;
		if (index >= noted.count ||
		    noted.items[index].cfg_checksum != function->cfg_checksum)
			continue;
		function->name = noted.items[index].name;
		function->source = noted.items[index].source;
		function->line = noted.items[index].line;
	}
	return true;
}
