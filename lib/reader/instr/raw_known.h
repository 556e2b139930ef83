// raw_known.h: the binaries whose runs were met before, by fingerprint. Threads share it.
// A binary is kept from its second run on, so that one-off test programs cost no memory.
#pragma once
#include "reader/instr/raw_records.h"

struct known_binaries {
	pthread_mutex_t lock;
	struct table by_print;
	VECTOR(struct sighting) sightings;
	uint32_t num_kept;
	size_t bytes;
};

void known_binaries_init(struct known_binaries *known);
void known_binaries_free(struct known_binaries *known);

// The module's binary, which lasts as long as known. NULL if it is not kept, and also if the
// module is damaged: that sets its error.
const struct raw_binary *known_binaries_find(struct known_binaries *known,
                                             const struct raw_module *module,
                                             struct name_cache *names, struct pool *pool);
