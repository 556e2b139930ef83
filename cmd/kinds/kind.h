// kind.h: what each kind of profile does for merge, show and overlap.
// A kind turns its flags into options, and hands them to the library.
#pragma once
#include "cli/flags.h"
#include "pipeline/kinds.h"

// The files whose sum a view shows, and what the report needs of it.
struct view_request {
	struct merge_source *files;
	size_t num_files;
	bool context_sensitive; // Of a profile with two sets of records, take the second.
	bool every_record;      // ... or both.
	bool lists_sites;
	struct view_pairing pairing;
};

// overlap may be NULL.
struct kind {
	// The job that merge drives and writes; NULL with an error if the flags are wrong.
	struct job *(*new_job)(const struct call *call, struct error *err);
	// show reports on the sum of all sources. For overlap they have two roots.
	bool (*show)(const struct call *call, struct sources *sources, struct output *out,
	             struct error *err);
	bool (*overlap)(const struct call *call, struct sources *sources, struct output *out,
	                struct error *err);
	// The caller frees the view, also after a failure.
	bool (*view)(const struct call *call, const struct view_request *request, struct view *view,
	             struct error *err);
};

// --instr, --sample, --memory and --gcda.
struct kind_args {
	int kind;
};

extern const struct flag_group kind_flags;

const struct kind *kind_of(enum profile_kind kind);

// Adds the operands to the sources, and settles their kind. NULL with an error if they are not
// that many (0: any number but none), or if one is a folder without profiles.
const struct kind *kind_gather(struct call *call, struct sources *sources, size_t operands,
                               struct error *err);

// Gathers two operands and has their kind write their overlap to path.
bool kind_overlap(struct call *call, const char *path, struct error *err);
