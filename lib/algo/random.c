#include "algo/random.h"

void random_seed(struct random *random, uint32_t seed)
{
	for (uint32_t i = 0; i < RANDOM_WORDS; i++) {
		random->words[i] = seed;
		seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
	}
	random->at = 0;
}

uint32_t random_next(struct random *random)
{
	uint32_t *words = random->words;
	size_t at = random->at, next = (at + 1) % RANDOM_WORDS;
	uint32_t joined = (words[at] & 0x80000000U) | (words[next] & 0x7fffffffU);
	uint32_t value =
		words[(at + 397) % RANDOM_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908b0dfU;
	words[at] = value;
	random->at = next;
	value ^= value >> 11;
	value ^= value << 7 & 0x9d2c5680U;
	value ^= value << 15 & 0xefc60000U;
	return value ^ value >> 18;
}

uint64_t random_up_to(struct random *random, uint64_t highest)
{
	if (highest >= UINT32_MAX) {
		for (;;) {
			uint64_t high =
				highest > UINT32_MAX ? random_up_to(random, highest >> 32) : 0;
			uint64_t value = high << 32 | random_next(random);
			if (value <= highest)
				return value;
		}
	}
	uint64_t choices = highest + 1, biased_below = (UINT64_C(1) << 32) % choices, product;
	do
		product = random_next(random) * choices;
	while ((uint32_t)product < biased_below);
	return product >> 32;
}
