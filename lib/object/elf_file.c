#include "object/elf_file.h"

#include "base/memory.h"
#include "object/object.h"

#if WITH_ELF
#include "io/path.h"
#include "object/die.h"
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <libdeflate.h>

#define COMPRESSED_WITH_ZSTD 2
#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

static const char *describe_other_format(struct span start)
{
	enum object_format format = object_format_of(start);
	if (format == OBJECT_MACHO || format == OBJECT_UNIVERSAL)
		return "this is a Mach-O file; only ELF's debug info can be read";
	if (format == OBJECT_COFF)
		return "this is a PE/COFF file; only ELF's debug info can be read";
	return span_starts_with(start, span_of(ELFMAG)) ? "the ELF header is truncated or damaged"
	                                                : "this is not an ELF binary";
}

static bool begin(struct elf_file *file, int fd, struct error *err)
{
	struct os_status status;
	if (!os_status_of_open(fd, &status))
		return error_from_errno(err, file->path, "read");
	if (status.type != OS_REGULAR)
		return error_set(err, ERROR_USAGE, "%s",
		                 status.type == OS_FOLDER
		                         ? "this is a folder; an ELF binary is needed (a Mach-O "
		                           ".dSYM cannot be read)"
		                         : "an ELF binary must be a regular file");
	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	GElf_Ehdr header;
	if (!file->elf || !gelf_getehdr(file->elf, &header)) {
		char start[OBJECT_HEAD];
		ptrdiff_t size = os_read_at(fd, start, sizeof start, 0);
		return error_set(err, ERROR_MALFORMED, "%s",
		                 describe_other_format((struct span){start, (size_t)MAX(size, 0)}));
	}
	uint64_t size = status.size;
	if (header.e_shoff > size ||
	    (uint64_t)header.e_shnum * header.e_shentsize > size - header.e_shoff)
		return error_at_offset(err, size,
		                       "truncated before the end of the section headers");
	file->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
	file->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	file->is_position_independent = header.e_type == ET_DYN;
	file->machine = header.e_machine;
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (id_size > 0)
		file->build_id = (struct span){id, (size_t)id_size};
	return true;
}

static struct span whole_file(const struct elf_file *file)
{
	struct span bytes = {0};
	bytes.data = elf_rawfile(file->elf, &bytes.size);
	return bytes;
}

static void list_code(struct elf_file *file)
{
	struct span bytes = whole_file(file);
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
			continue;
		struct span code = span_from(bytes, (size_t)MIN(header.p_offset, bytes.size));
		code.size = (size_t)MIN(code.size, header.p_filesz);
		*vector_push(&file->code) =
			(struct code_segment){header.p_vaddr, header.p_offset, code};
	}
}

static void release(void *file)
{
	elf_file_close(file);
}

bool elf_file_open(struct elf_file *file, const char *path, struct error *err)
{
	int fd = os_open(path, OS_READ_NO_WAIT);
	*file = (struct elf_file){.path = path, .fd = fd};
	if (fd < 0)
		return error_from_errno(err, path, "open");
	if (begin(file, fd, err)) {
		memory_guard(release, file);
		list_code(file);
		return true;
	}
	elf_end(file->elf);
	os_close(fd);
	*file = (struct elf_file){0};
	return error_in_file(err, path);
}

void elf_file_close(struct elf_file *file)
{
	if (!file->elf)
		return;
	memory_unguard(file);
	dwarf_end(file->dwarf);
	if (file->debug_file)
		elf_file_close(file->debug_file);
	memory_free(file->debug_file);
	vector_free(&file->code);
	elf_end(file->elf);
	os_close(file->fd);
	*file = (struct elf_file){0};
}

static Elf_Scn *find_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *found = gelf_getshdr(section, header)
		                            ? elf_strptr(file->elf, names, header->sh_name)
		                            : NULL;
		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

bool elf_file_has_section(const struct elf_file *file, const char *name)
{
	return find_section(file, name, &(GElf_Shdr){0});
}

bool elf_file_has_symbol(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *table = elf_getdata(find_section(file, ".symtab", &header), NULL);
	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		const char *found = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		if (found && !strcmp(found, name))
			return true;
	}
	return file->debug_file && elf_file_has_symbol(file->debug_file, name);
}

static Elf_Scn *find_debug_info(const struct elf_file *file)
{
	Elf_Scn *info = find_section(file, ".debug_info", &(GElf_Shdr){0});
	return info ? info : find_section(file, ".zdebug_info", &(GElf_Shdr){0});
}

struct debug_search {
	struct elf_file *file;
	const char *link; // May be NULL.
	GElf_Word checksum;
	struct buffer path;
	bool met_another_build;
};

static bool is_of_same_build(const struct debug_search *search, const struct elf_file *copy)
{
	if (search->file->build_id.size)
		return span_equal(search->file->build_id, copy->build_id);
	struct span bytes = whole_file(copy);
	return libdeflate_crc32(0, bytes.data, bytes.size) == search->checksum;
}

// Takes the file at the search's path, if that is the one, and empties the path.
static bool try_path(struct debug_search *search)
{
	struct elf_file *copy = memory_alloc(1, sizeof *copy);
	if (elf_file_open(copy, buffer_string(&search->path), &(struct error){0}) &&
	    find_debug_info(copy)) {
		if (is_of_same_build(search, copy)) {
			copy->path = search->file->path;
			search->file->debug_file = copy;
			return true;
		}
		search->met_another_build = true;
	}
	elf_file_close(copy);
	memory_free(copy);
	search->path.size = 0;
	return false;
}

static bool try_link(struct debug_search *search, const char *before, struct span folder,
                     const char *after)
{
	if (!search->link)
		return false;
	buffer_printf(&search->path, "%s%.*s%s%s", before, (int)folder.size, folder.data, after,
	              search->link);
	return try_path(search);
}

static bool try_folder(struct debug_search *search, const char *folder, struct span home)
{
	if (search->file->build_id.size) {
		object_put_path_by_id(&search->path, folder, search->file->build_id);
		if (try_path(search))
			return true;
	}
	return try_link(search, folder, home, "") || try_link(search, folder, span_of("/"), "");
}

static bool open_debug_file(struct elf_file *file, const word_list *folders, struct error *err)
{
	struct debug_search search = {file};
	search.link = dwelf_elf_gnu_debuglink(file->elf, &search.checksum);
	CLEANUP(memory_release) char *real = os_real_path(file->path);
	const char *path = real ? real : file->path;
	struct span home = {path, (size_t)(path_file_name(path) - path)};
	bool found = try_link(&search, "", home, "") || try_link(&search, "", home, ".debug/");
	for (size_t i = 0; !found && i < folders->count; i++)
		found = try_folder(&search, folders->items[i], home);
	found = found || try_folder(&search, SYSTEM_DEBUG_FOLDER, home);
	buffer_free(&search.path);
	if (found)
		return true;
	if (search.link || search.met_another_build)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "it has no debug info, and its debug file %.100s%s%s; put the "
		                 "right one beside it, or give the unstripped binary",
		                 search.link ? search.link : "", search.link ? " " : "",
		                 search.met_another_build ? "is of another build" : "is missing");
	return error_set(err, ERROR_INCOMPATIBLE,
	                 "it has no debug info; give the unstripped binary, built with -g");
}

struct Dwarf *elf_file_dwarf(struct elf_file *file, const word_list *folders, struct error *err)
{
	if (!find_debug_info(file) && !open_debug_file(file, folders, err)) {
		error_in_file(err, file->path);
		return NULL;
	}
	const struct elf_file *holder = file->debug_file ? file->debug_file : file;
	if ((file->dwarf = dwarf_begin_elf(holder->elf, DWARF_C_READ, NULL))) {
		dwarf_new_oom_handler(file->dwarf, memory_exhausted); // Its own would exit.
		return file->dwarf;
	}
	GElf_Chdr packing;
	if (gelf_getchdr(find_debug_info(holder), &packing) &&
	    packing.ch_type == COMPRESSED_WITH_ZSTD)
		error_set(err, ERROR_UNSUPPORTED,
		          "this libdw cannot read debug info that is compressed with zstd; run "
		          "`objcopy --decompress-debug-sections` on a copy");
	else
		die_refuse_damage(err);
	error_in_file(err, file->path);
	return NULL;
}

#else

static bool refuse(const char *path, struct error *err)
{
	return error_about(
		err, path, ERROR_USAGE,
		"this proftool cannot read debug info: it was built without elfutils (WITH_ELF=0)");
}

bool elf_file_open(struct elf_file *file, const char *path, struct error *err)
{
	*file = (struct elf_file){0};
	return refuse(path, err);
}

void elf_file_close(struct elf_file *file)
{
	(void)file;
}

bool elf_file_has_section(const struct elf_file *file, const char *name)
{
	(void)file, (void)name;
	return false;
}

bool elf_file_has_symbol(const struct elf_file *file, const char *name)
{
	(void)file, (void)name;
	return false;
}

struct Dwarf *elf_file_dwarf(struct elf_file *file, const word_list *folders, struct error *err)
{
	(void)folders;
	refuse(file->path, err);
	return NULL;
}

#endif
