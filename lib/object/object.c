#include "object/internal.h"

#include "io/path.h"

// A Java class starts like a universal file, but its version is above any count of slices.
#define MOST_SLICES 42

enum object_format object_format_of(struct span head)
{
	static const struct {
		struct span magic;
		enum object_format format;
	} magics[] = {
		{{"\177ELF", 4}, OBJECT_ELF},
		{{"\xcf\xfa\xed\xfe", 4}, OBJECT_MACHO},
		{{"\xce\xfa\xed\xfe", 4}, OBJECT_MACHO},
		{{"\xfe\xed\xfa\xcf", 4}, OBJECT_MACHO},
		{{"\xfe\xed\xfa\xce", 4}, OBJECT_MACHO},
		{{"\xca\xfe\xba\xbe\0\0\0", 7}, OBJECT_UNIVERSAL},
		{{"\xca\xfe\xba\xbf\0\0\0", 7}, OBJECT_UNIVERSAL},
		{{"MZ", 2}, OBJECT_COFF},
		{{"\0asm", 4}, OBJECT_WASM},
		{{"!<arch>\n", 8}, OBJECT_ARCHIVE},
		{{"!<thin>\n", 8}, OBJECT_ARCHIVE},
	};
	for (size_t i = 0; i < COUNT_OF(magics); i++) {
		if (!span_starts_with(head, magics[i].magic))
			continue;
		bool is_java = magics[i].format == OBJECT_UNIVERSAL && head.size > 7 &&
		               (uint8_t)head.data[7] > MOST_SLICES;
		return is_java ? OBJECT_NONE : magics[i].format;
	}
	return coff_is_object(head) ? OBJECT_COFF : OBJECT_NONE;
}

static enum object_format format_at(const struct cursor *c)
{
	return object_format_of(object_bytes(*c, 0, cursor_left(c), "the header"));
}

// False if c is over no object.
static bool add_object(struct object_file *file, const char *path, struct cursor c,
                       const char *arch)
{
	static void (*const parsers[])(struct cursor, struct object *, struct arena *) = {
		[OBJECT_ELF] = elf_parse,
		[OBJECT_MACHO] = macho_parse,
		[OBJECT_COFF] = coff_parse,
		[OBJECT_WASM] = wasm_parse,
	};
	enum object_format format = format_at(&c);
	if (format == OBJECT_NONE || format >= COUNT_OF(parsers))
		return false;
	struct object *object = vector_push(&file->objects);
	*object = (struct object){path, {(const char *)c.data, c.size}, format};
	parsers[format](c, object, &file->arena);
	const char *own = arch_of_object(object);
	if (arch && strcmp(arch, OBJECT_ANY_ARCH) != 0 && own != arch_of_name(arch))
		error_set(c.err, ERROR_USAGE, "it was built for %s, but -arch says %s",
		          own ? own : "another architecture", arch);
	return true;
}

static bool open_input(struct object_file *file, const char *path, struct span *bytes,
                       struct error *err)
{
	struct input *in = vector_push(&file->inputs);
	bool ok = input_open_verbatim(in, path, err);
	*bytes = in->bytes;
	return ok;
}

// Its path is relative to the archive.
static void open_thin_member(struct object_file *file, const char *archive,
                             struct archive_member *member)
{
	CLEANUP(buffer_free) struct buffer path = {0};
	if (!span_starts_with(member->name, span_of("/")))
		buffer_put(&path, archive, (size_t)(path_file_name(archive) - archive));
	buffer_put_span(&path, member->name);
	struct span bytes;
	if (open_input(file, arena_copy_span(&file->arena, buffer_span(&path)).data, &bytes,
	               member->content.err))
		member->content = cursor_over(bytes, member->content.err);
}

static void add_members(struct object_file *file, const char *path, struct cursor c,
                        const char *arch)
{
	struct archive archive = archive_over(c);
	CLEANUP(buffer_free) struct buffer title = {0};
	for (struct archive_member member; archive_next(&archive, &member);) {
		struct error fault = {0};
		member.content.err = &fault;
		if (archive.is_thin)
			open_thin_member(file, path, &member);
		title.size = 0;
		buffer_printf(&title, "%s(%.*s)", path, SPAN_ARG(member.name));
		add_object(file, arena_copy_span(&file->arena, buffer_span(&title)).data,
		           member.content, arch);
		if (fault.code)
			error_set(c.err, fault.code, "member %.*s: %s", SPAN_ARG(member.name),
			          fault.cause);
	}
}

bool object_file_read(struct object_file *file, const char *path, struct span bytes,
                      const char *arch, struct error *err)
{
	struct cursor c = cursor_over(bytes, err);
	if (object_format_of(bytes) == OBJECT_UNIVERSAL)
		macho_choose_slice(&c, arch);
	if (format_at(&c) == OBJECT_ARCHIVE)
		add_members(file, path, c, arch);
	else if (!add_object(file, path, c, arch))
		error_set(err, ERROR_MALFORMED, "%s",
		          span_starts_with(bytes, span_of("BC\xc0\xde"))
		                  ? "this is LLVM bitcode, as -flto writes; give the linked program"
		                  : "this is not an ELF binary, nor any other program, library or "
		                    "object file");
	return cursor_ok(&c) || error_in_file(err, path);
}

bool object_file_open(struct object_file *file, const char *path, const char *arch,
                      struct error *err)
{
	struct span bytes;
	return open_input(file, path, &bytes, err) &&
	       object_file_read(file, path, bytes, arch, err);
}

void object_file_close(struct object_file *file)
{
	for (size_t i = 0; i < file->inputs.count; i++)
		input_close(&file->inputs.items[i]);
	vector_free(&file->inputs);
	vector_free(&file->objects);
	arena_free(&file->arena);
}

const struct object_section *object_find_section(const struct object *object, const char *name,
                                                 const struct object_section *after)
{
	struct span wanted = span_of(name);
	for (size_t i = after ? (size_t)(after - object->sections) + 1 : 0;
	     i < object->num_sections; i++)
		if (span_equal(object->sections[i].name, wanted))
			return &object->sections[i];
	return NULL;
}

struct cursor object_cursor(const struct object *object, const struct object_section *section,
                            struct error *err)
{
	struct cursor c = cursor_over(object->file, err);
	c.pos = section->bytes.size ? (size_t)(section->bytes.data - object->file.data) : 0;
	c.size = c.pos + section->bytes.size;
	c.swap = object->big_endian != HOST_IS_BIG_ENDIAN;
	return c;
}

void object_put_path_by_id(struct buffer *path, const char *folder, struct span build_id)
{
	size_t first = MIN(build_id.size, 1);
	path_put_folder(path, folder);
	buffer_put_string(path, ".build-id/");
	buffer_put_hex(path, (struct span){build_id.data, first});
	buffer_put_char(path, '/');
	buffer_put_hex(path, span_from(build_id, first));
	buffer_put_string(path, ".debug");
}
