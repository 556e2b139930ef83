// random.h: the 32-bit Mersenne Twister, drawn from as the Linux builds of LLVM's tools do.
#pragma once
#include "base/common.h"

#define RANDOM_DEFAULT_SEED 5489
#define RANDOM_WORDS 624

struct random {
	uint32_t words[RANDOM_WORDS];
	size_t at;
};

void random_seed(struct random *random, uint32_t seed);
uint32_t random_next(struct random *random);

// Uniform from 0 to highest, both included.
uint64_t random_up_to(struct random *random, uint64_t highest);
