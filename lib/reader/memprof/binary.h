// binary.h: the profiled binary, which the raw inputs of one run share.
// Threads may use it side by side. It is opened on first use, and looks each address up once.
#pragma once
#include "model/memprof/file.h"
#include "reader/memprof/dwarf.h"

struct memprof_binary;

// path is borrowed. It is NULL if the user named no binary.
struct memprof_binary *memprof_binary_new(const char *path);
void memprof_binary_free(struct memprof_binary *binary);

// An address in the profiled process, and its frames. They last as long as the binary.
struct code_place {
	uint64_t address;
	const struct named_frame *frames;
	size_t num_frames;
};

// Checks that the binary is the one that wrote the raw file, and fills in each place's frames.
// It is an error if there are places and none has any.
bool memprof_binary_resolve(struct memprof_binary *binary, const struct memprof_file *file,
                            struct code_place *places, size_t count, struct error *err);

// Gives a profile without names those of the binary's functions.
bool memprof_binary_name_all(struct memprof_binary *binary, struct memprof_profile *profile,
                             struct error *err);
