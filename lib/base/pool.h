// pool.h: threads that share loops. A NULL pool runs every loop on the calling thread.
#pragma once
#include "base/common.h"

#define POOL_MAX_THREADS 256

struct pool;

// threads counts the caller; 0 means the CPUs that this process may use. Threads start only
// when there is work for them, and one that the system refuses is done without.
struct pool *pool_new(uint64_t threads);
void pool_free(struct pool *pool);
size_t pool_threads(const struct pool *pool);

// Calls task for each index below count and returns when all are done. Indexes start in
// ascending order. A task may itself call pool_for: idle threads then help with that loop.
void pool_for(struct pool *pool, size_t count, void (*task)(void *shared, size_t index),
              void *shared);

// Likewise for the ranges [0, grain), [grain, 2 * grain) and so on, up to count.
void pool_for_ranges(struct pool *pool, size_t count, size_t grain,
                     void (*task)(void *shared, size_t begin, size_t end), void *shared);
