// sample.h: joins the stages for sample profiles.
#pragma once
#include "merge/sample/sample.h"
#include "model/sample/sample.h"
#include "model/view.h"
#include "pipeline/driver.h"
#include "pipeline/job.h"
#include "reader/perf/perf.h"
#include "reader/sample/sample.h"
#include "writer/sample/sample.h"

// Zeroed, it reads a file as it is.
struct sample_read_options {
	bool flow_sensitive;         // For the encodings that cannot say so themselves.
	uint32_t discriminator_bits; // How many low bits a flow-sensitive profile keeps; 0 for all.
	bool summary_per_context;
	struct binary_source binary; // For recordings of perf.
	bool only_checks;            // Nothing will be added, so a recording needs no binary.
};

// load.c: sample profiles in memory, for a report or as a supplement.

// Reads one file, or the sum of several, into a profile that is zeroed but for its names. The
// result is sorted, and has the one file's own summary or else a fresh one. Free it even on
// failure.
bool sample_load(struct sample_profile *profile, struct merge_source *sources, size_t count,
                 const struct sample_read_options *options, const struct context *context,
                 struct error *err);

// Loads two files that are to be compared. They must share their names. If one is hashed, both
// become so.
bool sample_load_pair(struct sample_profile *base, struct sample_profile *test,
                      struct merge_source sources[2], const struct sample_read_options *options,
                      const struct context *context, struct error *err);

// The section table; empty unless the file is extensible binary.
bool sample_load_sections(struct merge_source *source, sample_section_list *sections,
                          struct error *err);

// Reads the samples at options->path, and applies them to the profile.
bool sample_supplement_from_file(struct instr_profile *profile,
                                 const struct supplement_options *options,
                                 const struct context *context, struct error *err);

// sample.c: the job that merges sample profiles.

enum sample_layout { LAYOUT_AS_IT_IS, LAYOUT_NESTED, LAYOUT_FLAT };

// Zeroed, it gives the plain sum. The strings must outlive the job.
struct sample_job_options {
	struct sample_read_options read;
	const char *remapping_file, *symbol_file, *function, *no_function; // Each may be NULL.
	bool drop_symbols;                                                 // Those of the inputs.
	struct sample_cold_options cold;
	struct sample_threshold cold_threshold;
	enum sample_layout layout;
	bool keep_bases;
	bool encoding_is_default; // Nobody asked for it, so the total of --append may choose
	                          // another.
	struct sample_write_options write;
};

// NULL with an error if the options are wrong.
struct job *sample_job_new(const struct sample_job_options *options, const struct context *context,
                           struct error *err);

// Set file.profile.names and zero the rest.
struct sample_input {
	struct sample_file file;
	struct perf_account recording;
	struct sample_adder masking, renaming; // What each of these steps lost.
};

// Reads a profile or a recording, and applies the options.
bool sample_parse(const struct input *in, const struct sample_read_options *options,
                  struct perf_binary *binary, struct pool *pool, struct sample_input *parsed,
                  struct error *err);

// For sample_load: the plain sum, by a job that borrows the profile's names.
bool sample_job_sum(struct sample_profile *profile, struct merge_source *sources, size_t count,
                    const struct sample_read_options *options, const struct context *context,
                    struct error *err);
