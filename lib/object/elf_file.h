// elf_file.h: a program or library, opened with elfutils. A zeroed one is closed.
// Only local files are read. Built with WITH_ELF=0, nothing opens, and the error says why; code
// that calls libelf or libdw itself goes inside `#if WITH_ELF`.
#pragma once
#include "base/error.h"
#include "base/span.h"

// It serves one thread at a time. Its spans last until it is closed.
struct elf_file {
	const char *path;     // Borrowed.
	struct span build_id; // Empty if it has none.
	bool is_64_bit, big_endian;
	bool is_position_independent;
	struct Elf *elf;
	struct Dwarf *dwarf; // NULL until elf_file_dwarf.
	int fd;
};

// Sets err->path on failure.
bool elf_file_open(struct elf_file *file, const char *path, struct error *err);
void elf_file_close(struct elf_file *file);

// Counts the loaded segments that are executable, and gives the address of the first.
size_t elf_file_code_segments(const struct elf_file *file, uint64_t *address);

// libdw's handle, which the file owns. NULL, with an error, if there is no debug info to read.
struct Dwarf *elf_file_dwarf(struct elf_file *file, struct error *err);
