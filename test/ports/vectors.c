// Holds this processor's vector code equal to plain loops. It needs no test library, so that it can
// be built for an emulator.
#include "algo/counts.h"
#include "algo/random.h"
#include "hash/md5.h"
#include <stdio.h>

#define MOST 300

static bool hashes_agree(struct random *random, size_t count)
{
	char text[2 * MOST];
	struct span names[MOST];
	for (size_t i = 0; i < sizeof text; i++)
		text[i] = (char)random_next(random);
	for (size_t i = 0; i < count; i++)
		names[i] = (struct span){text + i, random_next(random) % MOST};
	uint64_t best[MOST], portable[MOST];
	md5_names(names, count, best);
	md5_names_by(MD5_PORTABLE, names, count, portable);
	for (size_t i = 0; i < count; i++)
		if (best[i] != portable[i] || best[i] != md5_name(names[i]))
			return false;
	return true;
}

static bool sums_agree(struct random *random, size_t count, uint64_t weight)
{
	uint64_t counts[MOST] = {0}, sums[MOST], wanted[MOST], ceiling = 0, changed = 0;
	for (size_t i = 0; i < count; i++) {
		counts[i] = random_next(random) % 40 ? 0 : UINT64_C(1) << random_next(random) % 64;
		sums[i] = random_next(random);
		wanted[i] = sums[i] + weight * counts[i];
		ceiling |= counts[i];
		changed |= counts[i] ? wanted[i] : 0;
	}
	return counts_ceiling(counts, count) == ceiling &&
	       (counts_add(sums, counts, count, weight) & changed) == changed &&
	       !memcmp(sums, wanted, count * sizeof *sums);
}

int main(void)
{
	struct random random;
	random_seed(&random, 1);
	for (size_t count = 0; count <= MOST; count++) {
		if (!hashes_agree(&random, count) || !sums_agree(&random, count, 1) ||
		    !sums_agree(&random, count, 1000003)) {
			printf("The vector code is wrong for %zu items.\n", count);
			return 1;
		}
	}
	puts("The vector code agrees with plain loops.");
	return 0;
}
