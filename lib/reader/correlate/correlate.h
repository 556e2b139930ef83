// correlate.h: completes raw profiles that hold only counters, from their binary.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "base/context.h"
#include "format/instr/instr.h"
#include "model/instr/probe.h"
#include "object/elf_file.h"

// correlate.c: completes raw profiles that hold only counters, with the records in their binary.
// It lays the records out as the profile would have, so the rest of the reader, and its fast path
// for many runs of one binary, need not know of it. It reads local files only.

#define CORRELATE_DEFAULT_WARNINGS 5

enum correlate_source { CORRELATE_NONE, CORRELATE_DEBUG_INFO, CORRELATE_SECTIONS };

// The strings must outlive the correlator.
struct correlate_options {
	enum correlate_source source;
	const char *binary;         // The one for all inputs, or NULL.
	const char *const *folders; // Otherwise each input's build id finds its own below these.
	size_t num_folders;
	uint64_t warning_limit; // For each binary; 0 for none.
};

// Threads share it.
struct correlator;

// NULL with an error if the one binary is bad.
struct correlator *correlator_new(const struct correlate_options *options, struct error *err);
void correlator_free(struct correlator *correlator);

// Points the module's records and names at the binary's, which last as long as the correlator.
// A failure sets the module's error.
bool correlator_complete(struct correlator *correlator, struct raw_module *module);

// Warns of the functions that the binaries describe badly. Call it after all reading.
void correlator_warn(const struct correlator *correlator, const struct context *context);

// probes.c: the function records that a binary holds in place of its raw profiles.

// Stated limit: how deep the entries of debug info may nest.
#define PROBE_NESTING_LIMIT 256

// A zeroed list is empty. It owns all that it points to.
struct probe_list {
	VECTOR(struct instr_probe) probes; // In the binary's order, repeats included.
	struct table offsets;              // One entry for each probe that is no repeat.
	uint64_t counters_address, counters_size;
	VECTOR(const char *) skipped; // Why, for each probe that was left out.
	struct arena arena;
};

// Finds the binary's counter section, which the probes point into.
bool probes_begin(struct probe_list *list, const struct elf_file *file, struct error *err);

// Adds a probe whose counters have that address, or notes that it lies outside the section.
// Gives the stored probe, or NULL.
struct instr_probe *probes_add(struct probe_list *list, struct instr_probe probe, uint64_t address);

PRINTF_LIKE(2, 3) void probes_skip(struct probe_list *list, const char *format, ...);

// Reads the probes of -profile-correlate=debug-info. Their source places cost extra.
bool probes_from_dwarf(struct probe_list *list, struct elf_file *file, bool with_places,
                       struct error *err);

// Reads those of -profile-correlate=binary, which have a name hash but no name. Only a raw
// profile of the binary tells how the records are laid out.
void probes_from_records(struct probe_list *list, struct span records,
                         const struct raw_module *module);

// Warns of the first skipped probes, and counts the rest. A limit of 0 means all.
void probes_warn(const struct probe_list *list, const char *path, uint64_t limit,
                 const struct context *context);

void probes_free(struct probe_list *list);
