// kind.h: what each kind of profile does for merge, show and overlap.
// A kind turns its flags into options, and hands them to the library.
#pragma once
#include "commands.h"
#include "merge/coverage/coverage.h"
#include "pipeline/memprof/memprof.h"
#include "pipeline/sample/sample.h"
#include "reader/correlate/correlate.h"

// overlap may be NULL.
struct kind {
	// The job that merge drives and writes; NULL with an error if the flags are wrong.
	struct job *(*new_job)(const struct call *call, struct error *err);
	// show reports on the sum of all sources. For overlap they have two roots.
	bool (*show)(const struct call *call, struct sources *sources, struct output *out,
	             struct error *err);
	bool (*overlap)(const struct call *call, struct sources *sources, struct output *out,
	                struct error *err);
};

// --instr, --sample, --memory and --gcda.
struct kind_args {
	int kind;
};

extern const struct flag_group kind_flags;

extern const struct kind instr_kind, sample_kind, memprof_kind, gcda_kind, coverage_kind;

const struct kind *kind_of(enum profile_kind kind);

// Adds the operands to the sources, and settles their kind. NULL with an error if they are not
// that many (0: any number but none), or if one is a folder without profiles.
const struct kind *kind_gather(struct call *call, struct sources *sources, size_t operands,
                               struct error *err);

// The program behind recordings of perf and raw MemProf dumps

extern const struct flag_group binary_flags;

const struct binary_source *binary_of(const struct call *call);
void binary_warn_if_idle(const struct call *call, const struct sources *sources);

// Instrumentation profiles

extern const struct flag_group instr_merge_flags, instr_raw_flags, instr_show_flags,
	instr_overlap_flags;

// For merge: --raw, or an --append to a raw total.
bool instr_raw_is_wanted(const struct call *call);

// For the rows of show's flags that add to each listed function.
const char *instr_unless_listing(const struct call *call);

// Whether show was given --showcs.
bool instr_shows_context_sensitive(const struct call *call);

// It takes MemProf inputs too.
struct job *instr_new_job(const struct call *call, struct error *err);

// Raw profiles whose function records are in the binary

extern const struct flag_group correlate_merge_flags, correlate_show_flags;

// What merge's flags ask for. False if they contradict each other.
bool correlate_options_of(const struct call *call, struct correlate_options *options,
                          struct error *err);

// For the rows of show's flags that need a profile.
const char *correlate_beside_debug_info(const struct call *call);

// show --debug-info, which takes no profile.
bool correlate_show(const struct call *call, struct error *err);

// Sample profiles

// Merge, show and overlap all have sample_read_flags.
extern const struct flag_group sample_read_flags, sample_merge_flags, sample_show_flags,
	sample_overlap_flags;

struct sample_read_options sample_read_options_of(const struct call *call);

extern const struct flag_group sample_supplement_flags;

// Refuses a supplement for inputs that cannot take one.
bool sample_supplement_check(const struct call *call, const struct sources *sources,
                             struct error *err);

// MemProf profiles

extern const struct flag_group memprof_merge_flags;

// For merge.
struct memprof_options memprof_options_of(const struct call *call);

// .gcda files

// --gcno-dir, for show and diff.
extern const struct flag_group gcda_notes_flags;

word_list gcda_notes_folders_of(const struct call *call);

// Coverage

// For merge and cov.
struct source_args {
	struct source_rules rules;
	int dialect;
};

extern const struct flag_group source_flags;
