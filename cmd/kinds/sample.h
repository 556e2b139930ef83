// sample.h: the flags and commands for sample profiles.
#pragma once
#include "kinds/kind.h"
#include "pipeline/sample/sample.h"

extern const struct kind sample_kind;

// Merge, show and overlap all have sample_read_flags.
extern const struct flag_group sample_read_flags, sample_merge_flags, sample_show_flags,
	sample_overlap_flags;

struct sample_read_options sample_read_options_of(const struct call *call);

// From --profile-summary-cutoff-hot and --profile-summary-hot-count.
bool sample_hot_threshold_of(const struct call *call, struct sample_threshold *threshold,
                             struct error *err);

extern const struct flag_group sample_supplement_flags;

// Refuses a supplement for inputs that cannot take one.
bool sample_supplement_check(const struct call *call, const struct kind *kind,
                             const struct sources *sources, struct error *err);

bool sample_show(const struct call *call, struct sources *sources, struct output *out,
                 struct error *err);
bool sample_show_overlap(const struct call *call, struct sources *sources, struct output *out,
                         struct error *err);
