#include "merge/memprof/memprof.h"

// The additive generator behind glibc's rand(), so that a seed gives LLVM's result on Linux.
#define COIN_WORDS 31
#define COIN_LAG 3
#define COIN_WARM_UP 310

struct coin {
	uint32_t words[COIN_WORDS];
	size_t at;
};

static bool coin_toss(struct coin *coin)
{
	uint32_t *word = &coin->words[(coin->at + COIN_LAG) % COIN_WORDS];
	*word += coin->words[coin->at];
	coin->at = (coin->at + 1) % COIN_WORDS;
	return *word >> 1 & 1;
}

static struct coin coin_new(uint32_t seed)
{
	struct coin coin = {.words = {seed}};
	for (size_t i = 1; i < COIN_WORDS; i++) {
		int64_t next = (int64_t)(int32_t)coin.words[i - 1] * 16807 % INT32_MAX;
		coin.words[i] = (uint32_t)(next < 0 ? next + INT32_MAX : next);
	}
	for (size_t i = 0; i < COIN_WARM_UP; i++)
		coin_toss(&coin);
	return coin;
}

void memprof_randomize_hotness(struct memprof_profile *profile, uint32_t seed)
{
	struct coin coin = coin_new(seed);
	for (size_t r = 0; r < profile->records.count; r++) {
		struct memprof_record *record = &profile->records.items[r];
		for (size_t i = 0; i < record->alloc_sites.count; i++) {
			struct memprof_alloc_site *site = &record->alloc_sites.items[i];
			struct memprof_stats *stats =
				arena_copy(&profile->arena, site->stats, 1, sizeof *stats);
			bool is_cold = coin_toss(&coin);
			stats->fields[MEMPROF_TOTAL_LIFETIME] = is_cold ? UINT64_MAX : 0;
			stats->fields[MEMPROF_TOTAL_LIFETIME_DENSITY] = is_cold ? 0 : UINT64_MAX;
			site->stats = stats;
		}
	}
}
