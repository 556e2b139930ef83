// dwarf.h: turns code addresses into source frames, by a binary's debug info.
// It serves one thread at a time. A unit is indexed when the first address falls into it.
#pragma once
#include "model/memprof/memprof.h"
#include "object/elf_file.h"

// Stated limit: how deep debug entries may nest.
#define DWARF_NESTING_LIMIT 1000

struct named_frame {
	struct memprof_frame frame;
	struct span name; // Canonical. It lasts as long as the binary is open.
};

typedef VECTOR(struct named_frame) named_frame_list;

struct memprof_dwarf;

// NULL with an error if the binary has no debug info. The binary must outlive the result.
struct memprof_dwarf *memprof_dwarf_new(struct elf_file *binary, struct error *err);
void memprof_dwarf_free(struct memprof_dwarf *dwarf);

// Appends the frames of an address, innermost first. There are none if the debug info lacks the
// address, or it lies in MemProf's runtime. False if the debug info is damaged.
bool memprof_dwarf_frames(struct memprof_dwarf *dwarf, uint64_t address, named_frame_list *frames,
                          struct error *err);

// Gives the profile the name of every function that has code in the binary.
bool memprof_dwarf_name_all(struct memprof_dwarf *dwarf, struct memprof_profile *profile,
                            struct error *err);
