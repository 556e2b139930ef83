// load.h: one sample profile as it is, for a report or as a supplement.
#pragma once
#include "merge/sample/supplement.h"
#include "model/sample/fold.h"
#include "pipeline/driver.h"
#include "reader/sample/sample.h"

// Zeroed, it reads a file as it is.
struct sample_read_options {
	bool flow_sensitive;         // For the encodings that cannot say so themselves.
	uint32_t discriminator_bits; // How many low bits a flow-sensitive profile keeps; 0 for all.
	bool summary_per_context;
};

// sample_read, and then the options. masking learns what cutting the discriminators lost.
bool sample_parse(const struct input *in, const struct sample_read_options *options,
                  struct pool *pool, struct sample_file *file, struct sample_folder *masking,
                  struct error *err);

// Reads one file into a profile that is zeroed but for its names. The result is sorted, and has
// the file's own summary or else a fresh one. Free it even on failure.
bool sample_load(const struct context *context, struct merge_source *source,
                 const struct sample_read_options *options, struct sample_profile *profile,
                 struct error *err);

// Readies two loaded profiles to be compared: if one is hashed, both become so.
bool sample_align(struct sample_profile *base, struct sample_profile *test, struct error *err);

// The section table; empty unless the file is extensible binary.
bool sample_load_sections(struct merge_source *source, sample_section_list *sections,
                          struct error *err);

// Reads the samples at options->path, and applies them to the profile.
bool sample_supplement_from_file(struct instr_profile *profile,
                                 const struct supplement_options *options,
                                 const struct context *context, struct error *err);
