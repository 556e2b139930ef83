// profile.h: an open profile. It keeps its bytes, which a merge reads again.
#pragma once
#include "api/status.h"
#include "pipeline/kinds.h"

#define API_BUFFER_NAME "buffer" // Stands in for a path in messages.

struct proftool_function {
	struct span name; // Followed by a NUL.
	const struct view_function *viewed;
};

struct proftool_profile {
	proftool_kind kind;
	struct input input;
	struct view view;
	struct proftool_function *functions; // One for each of the view's, in order.
	struct arena arena;
	struct api_listener listener;
};

// KIND_UNKNOWN with an error if the input is no profile.
enum profile_kind api_kind_of(const struct input *in, struct error *err);
