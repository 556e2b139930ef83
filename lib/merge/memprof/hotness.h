// hotness.h: made-up statistics, for testing a compiler.
#pragma once
#include "model/memprof/memprof.h"

// Makes each allocation site cold or not by the toss of a coin.
void memprof_randomize_hotness(struct memprof_profile *profile, uint32_t seed);
