// elf_file.h: a program or library, opened with elfutils. A zeroed one is closed.
// Only local files are read. Built with WITH_ELF=0, nothing opens, and the error says why; code
// that calls libelf or libdw itself goes inside `#if WITH_ELF`.
#pragma once
#include "base/context.h"
#include "base/span.h"

// A binary that the user has named. Everything is borrowed.
struct binary_source {
	const char *path;        // NULL if none was named.
	word_list debug_folders; // Searched for its debug file, before the system's folder.
};

// A loaded segment that is executable.
struct code_segment {
	uint64_t address, offset;
	struct span bytes; // Empty in a debug-only copy.
};

// It serves one thread at a time. Its spans last until it is closed.
struct elf_file {
	const char *path;     // Borrowed.
	struct span build_id; // Empty if it has none.
	bool is_64_bit, big_endian;
	bool is_position_independent;
	uint32_t machine;
	VECTOR(struct code_segment) code;
	struct Elf *elf;
	struct Dwarf *dwarf;         // NULL until elf_file_dwarf.
	struct elf_file *debug_file; // Where that came from, if not from this file.
	int fd;
};

// Sets err->path on failure.
bool elf_file_open(struct elf_file *file, const char *path, struct error *err);
void elf_file_close(struct elf_file *file);

bool elf_file_has_section(const struct elf_file *file, const char *name);

// It also asks the debug file, once that is open.
bool elf_file_has_symbol(const struct elf_file *file, const char *name);

// libdw's handle, which the file owns. NULL, with an error, if there is no debug info to read.
// That of a stripped file is found by its build id below the folders and /usr/lib/debug, or by its
// debug link: beside the file, in .debug there, or in those folders.
struct Dwarf *elf_file_dwarf(struct elf_file *file, const word_list *folders, struct error *err);
