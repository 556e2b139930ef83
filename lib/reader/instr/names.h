// names.h: the name lists of raw and indexed files.
// A list is a run of chunks, one for each object file, so binaries that link the same code hold
// the same chunks. The cache inflates and hashes each distinct chunk once.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "base/pool.h"
#include "hash/fingerprint.h"
#include "reader/instr/values.h"
#include <pthread.h>

// Appends the names of a short list, without any cache. They point into the file or the arena.
bool instr_name_list_read(struct cursor list, struct arena *arena, span_list *names);

struct cached_name {
	struct span text;
	uint64_t ref;
};

// Every name that any input had. Threads share it.
struct name_cache {
	pthread_rwlock_t lock;
	struct table id_by_ref, chunk_by_print;
	VECTOR(struct cached_name) names; // By id, in the order in which they were first met.
	VECTOR(struct known_chunk) chunks;
	size_t chunk_bytes;
	struct arena arena;
};

void name_cache_init(struct name_cache *cache);
void name_cache_free(struct name_cache *cache);

// Drops the indexes, but not the names that records point at.
void name_cache_forget(struct name_cache *cache);

size_t name_cache_bytes(struct name_cache *cache);

// For records that come with their names. Points each at the cache's copy of its name, which
// is hashed only if it is new. Gives a record whose name does not match its name_ref, or NULL.
const struct instr_record *name_cache_adopt(struct name_cache *cache, struct instr_record *records,
                                            size_t count);

// Which of the cache's names one list holds.
struct name_set {
	struct name_cache *cache;
	uint64_t *bits;
	size_t num_ids;
};

// expected is a guess at the number of names. The set lives in arena.
bool name_set_read(struct name_set *set, struct name_cache *cache, struct cursor list,
                   size_t expected, struct pool *pool, struct arena *arena);

// Gives each record the name of its name_ref, which lives as long as the cache. Returns how many
// it named before it met one that the list lacks.
size_t name_set_resolve(const struct name_set *set, struct instr_record *records, size_t count);
