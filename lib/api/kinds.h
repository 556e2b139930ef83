// kinds.h: what each kind of profile does for the public library.
#pragma once
#include "model/view.h"
#include "pipeline/job.h"
#include "proftool.h"

#define API_OPTIONS (PROFTOOL_OPTION_SPARSE + 1)

struct api_kind {
	proftool_kind kind;
	unsigned options; // A bit for each that it takes.
	struct job *(*new_job)(const uint64_t options[API_OPTIONS], const struct context *context,
	                       struct error *err);
	// The caller frees the view, also after a failure.
	bool (*load_view)(struct view *view, struct merge_source *source,
	                  const struct context *context, struct error *err);
};

// NULL with an error if the input is no profile.
const struct api_kind *api_kind_of(const struct input *in, struct error *err);
