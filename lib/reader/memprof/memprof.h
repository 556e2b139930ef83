// memprof.h: reads MemProf profiles.
#pragma once
#include "base/error.h"
#include "base/pool.h"
#include "format/encoding.h"
#include "model/memprof/memprof.h"
#include "object/elf_file.h"

// binary.c: the profiled binary, which the raw inputs of one run share.
// Threads may use it side by side. It is opened on first use, and looks each address up once.

struct memprof_binary;

struct memprof_binary *memprof_binary_new(const struct binary_source *source);
void memprof_binary_free(struct memprof_binary *binary);

struct named_frame {
	struct memprof_frame frame;
	const struct memprof_name *function;
};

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

// Whether these are a raw dump or YAML, which the instrumentation reader must not see.
static inline bool memprof_is_all_of(struct span bytes)
{
	return detect_kind(detect_encoding(bytes)) == KIND_MEMPROF;
}

// yaml.c: reads the YAML form.

bool memprof_yaml_read(struct span text, struct memprof_file *file, struct error *err);

// raw.c: reads a raw MemProf file, and turns its addresses into records.

// Without a binary it does only the checks that need none, and the file gets no records.
bool memprof_raw_read(struct span bytes, struct memprof_binary *binary, struct pool *pool,
                      struct memprof_file *file, struct error *err);

// section.c: reads the MemProf section of an indexed file, in any version.

// bytes is the whole file, from whose start the section's offsets count.
bool memprof_section_read(struct span bytes, uint64_t offset, struct memprof_file *file,
                          struct error *err);
