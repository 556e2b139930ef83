// symbolizer.h: turns a binary's code addresses into places in its source, by its debug info.
// It serves one thread at a time, and all that it gives lasts until it is freed. A unit is indexed
// when the first address falls into it, and each address is looked up once.
#pragma once
#include "object/elf_file.h"

struct code_range {
	uint64_t begin, end;
};

// A function as the source has it.
struct code_function {
	struct span name;    // Mangled. Empty if it has none.
	const char *file;    // May be NULL.
	uint32_t first_line; // 0 if unknown.
};

struct code_frame {
	const struct code_function *function;
	uint32_t line, column, discriminator; // In an outer frame, of the call that was inlined.
};

// The machine code of one function, with all that was inlined into it.
struct code_body {
	const struct code_range *ranges; // The first starts at its entry.
	size_t num_ranges;
	bool is_from_gcc;
};

// An address that the debug info lacks has no frames and no body.
struct code_spot {
	const struct code_frame *frames; // Innermost first.
	size_t num_frames;
	const struct code_body *body;
	const char *file; // Of the innermost frame's line. May be NULL.
	bool is_doubtful; // Its line may be that of a function that the linker removed.
	uint64_t end;     // The addresses up to here have the same frames.
};

struct symbolizer;

// NULL with an error if the binary does not open, or has no debug info. The source's strings must
// outlive the result.
struct symbolizer *symbolizer_open(const struct binary_source *source, struct error *err);
void symbolizer_free(struct symbolizer *symbolizer);

const struct elf_file *symbolizer_file(const struct symbolizer *symbolizer);

// NULL with an error if the debug info is damaged.
const struct code_spot *symbolizer_look_up(struct symbolizer *symbolizer, uint64_t address,
                                           struct error *err);

// Visits each function that has code, inlined or not, at least once.
bool symbolizer_each_function(struct symbolizer *symbolizer,
                              void (*visit)(void *state, const struct code_function *function),
                              void *state, struct error *err);
