// instr.h: joins the stages for instrumentation profiles.
#pragma once
#include "merge/instr/instr.h"
#include "merge/sample/sample.h"
#include "model/view.h"
#include "pipeline/driver.h"
#include "pipeline/instr/load.h"
#include "pipeline/job.h"
#include "pipeline/memprof/memprof.h"
#include "reader/correlate/correlate.h"
#include "reader/instr/instr.h"
#include "report/instr/instr.h"

// instr.c: the job that merges instrumentation profiles.

// The strings must outlive the job, and may be NULL.
struct instr_job_options {
	const struct llvm_release *release; // NULL: the version that the inputs' compiler reads.
	const char *function, *no_function, *remapping_file;
	word_list prefix_rules, subtracted; // Borrowed: "OLD=NEW", and paths.
	struct correlate_options correlation;
	uint64_t trace_capacity, longest_trace;
	bool text, binary; // With neither it is binary, unless the total of an --append is text.
	bool sparse, keeps_vtable_names, previous_version;
	bool drops_wild_records;
	struct memprof_options memprof;
	struct supplement_options supplement;
};

#define INSTR_JOB_DEFAULTS \
	.trace_capacity = INSTR_DEFAULT_TRACES, .longest_trace = INSTR_DEFAULT_TRACE_LENGTH

// NULL with an error if a pattern, the remapping file or the binary is bad.
struct job *instr_job_new(const struct instr_job_options *options, const struct context *context,
                          struct error *err);

// The sum, once the job has finished. Changes to it reach the output.
struct instr_profile *instr_job_profile(struct job *job);

// The finished sum as a file whose records are listed.
void instr_job_describe(struct job *job, struct instr_file *file);

// overlap.c: reads two instrumentation profiles, pairs their records, and reports.

bool instr_overlap_sources(struct merge_source *base, struct merge_source *test,
                           const struct instr_overlap_options *options,
                           const struct context *context, struct output *out, struct error *err);

// raw.c: the job that sums raw instrumentation profiles into a raw one.

struct job *instr_raw_job_new(const struct context *context);

// show.c: reads instrumentation files and reports on them.

// Of several files it shows the sum.
bool instr_show_sources(struct merge_source *sources, size_t count,
                        const struct instr_show_options *options, const struct context *context,
                        struct output *out, struct error *err);

// view.c

// The functions that instrumented programs would count, each once, to be compared with a profile.
// Of a shape a program tells only the hash, so the profile's functions lose their layouts.
bool instr_view_of_programs(struct view *view, const word_list *paths, struct view *profile,
                            bool context_sensitive, const struct context *context,
                            struct error *err);
