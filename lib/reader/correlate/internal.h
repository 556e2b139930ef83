// internal.h: what the files of this folder share.
#pragma once
#include "base/buffer.h"
#include "reader/correlate/correlate.h"

// probes.c

struct probe_sections {
	const char *counters, *bitmaps, *records, *names;
	const char *loaded_records, *loaded_names; // Of a program that needs no correlation.
};

const struct probe_sections *probe_sections_of(enum object_format format);

// Opens a binary, and finds its counter section, which the probes point into. NULL on
// failure.
const struct object *probes_open(struct probe_list *list, struct object_file *file,
                                 const char *path, struct error *err);

// Adds a probe whose counters have that address, or notes that it lies outside the section.
// Gives the stored probe, or NULL.
struct instr_probe *probes_add(struct probe_list *list, struct instr_probe probe, uint64_t address);

PRINTF_LIKE(2, 3) void probes_skip(struct probe_list *list, const char *format, ...);

// Reads the probes of -profile-correlate=binary, which have a name hash but no name. Only a raw
// profile of the binary tells how the records are laid out.
void probes_from_records(struct probe_list *list, struct span records,
                         const struct raw_module *module);

// dwarf.c

// Reads the probes of -profile-correlate=debug-info. Their source places cost extra.
bool probes_from_dwarf(struct probe_list *list, const char *path, bool with_places,
                       struct error *err);

// binary.c: one binary's probes, as the records and names of a raw profile.

// A zeroed one is safe to free. It serves one thread at a time.
struct correlated_binary {
	const char *path;
	struct error err; // Why it could not be read.
	struct span build_id;
	size_t pointer_size;
	bool big_endian, has_bitmaps;
	uint64_t bitmaps_address; // 0 if the linker has merged their section into another.
	struct probe_list list;
	struct span section_records; // Not yet in the list, as their layout is unknown.
	struct buffer names;         // A name list.
	VECTOR(struct record_table) tables;
};

// Set the path, and zero the rest. The file is closed again, and nothing points into it.
void correlated_binary_read(struct correlated_binary *binary,
                            const struct correlate_options *options);

// Gives the module its records and names, or says in err why the binary is not the module's.
bool correlated_binary_lend(struct correlated_binary *binary, struct raw_module *module,
                            struct error *err);

void correlated_binary_free(struct correlated_binary *binary);
