// lookahead.h: takes lines a window at a time, and has the names in them prefetched.
// It only guesses where the names are: a wrong guess costs time, and changes no result.
#pragma once
#include "io/text.h"
#include "model/sample/names.h"

#define LOOKAHEAD_LINES 128

// Fills window with the next lines, and gives their number: 0 at the end or after an error.
size_t sample_look_ahead(struct lines *lines, struct sample_names *names,
                         struct span window[LOOKAHEAD_LINES]);
