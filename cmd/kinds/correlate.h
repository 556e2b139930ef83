// correlate.h: the flags for raw profiles whose function records are in the binary.
#pragma once
#include "cli/flags.h"
#include "reader/correlate/correlate.h"

extern const struct flag_group correlate_merge_flags, correlate_show_flags;

// What merge's flags ask for. False if they contradict each other.
bool correlate_options_of(const struct call *call, struct correlate_options *options,
                          struct error *err);

// show --debug-info, which takes no profile.
bool correlate_show(const struct call *call, struct error *err);
