#include "object/elf_file.h"

#include "base/memory.h"
#include "object/object.h"

#if WITH_ELF
#include <elfutils/libdwelf.h>
#include <gelf.h>

#define COMPRESSED_WITH_ZSTD 2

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
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (id_size > 0)
		file->build_id = (struct span){id, (size_t)id_size};
	return true;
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

size_t elf_file_code_segments(const struct elf_file *file, uint64_t *address)
{
	size_t count = 0;
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X && !count++)
			*address = header.p_vaddr;
	return count;
}

struct Dwarf *elf_file_dwarf(struct elf_file *file, struct error *err)
{
	if (file->dwarf)
		return file->dwarf;
	GElf_Shdr header;
	Elf_Scn *info = find_section(file, ".debug_info", &header);
	info = info ? info : find_section(file, ".zdebug_info", &header);
	if (info && (file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL))) {
		dwarf_new_oom_handler(file->dwarf, memory_exhausted); // Its own would exit.
		return file->dwarf;
	}
	GElf_Chdr packing;
	if (!info)
		error_set(err, ERROR_INCOMPATIBLE,
		          "it has no debug info; give the unstripped binary, built with -g, or its "
		          "debug-only copy");
	else if (gelf_getchdr(info, &packing) && packing.ch_type == COMPRESSED_WITH_ZSTD)
		error_set(err, ERROR_UNSUPPORTED,
		          "this libdw cannot read debug info that is compressed with zstd; run "
		          "`objcopy --decompress-debug-sections` on a copy");
	else
		error_set(err, ERROR_MALFORMED, "its debug info is damaged: %s", dwarf_errmsg(-1));
	error_in_file(err, file->path);
	return NULL;
}

#else

static bool refuse(const char *path, struct error *err)
{
	error_set(
		err, ERROR_USAGE,
		"this proftool cannot read debug info: it was built without elfutils (WITH_ELF=0)");
	return error_in_file(err, path);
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

size_t elf_file_code_segments(const struct elf_file *file, uint64_t *address)
{
	(void)file, (void)address;
	return 0;
}

struct Dwarf *elf_file_dwarf(struct elf_file *file, struct error *err)
{
	refuse(file->path, err);
	return NULL;
}

#endif
