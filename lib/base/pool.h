// pool.h: threads that share loops. A NULL pool runs every loop on the calling thread.
#pragma once
#include "base/common.h"
#include <stdatomic.h>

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

// A loop whose owner lets the tasks start a few at a time, and does other work in between.
struct pool_queue;

// count is the number of all its tasks. None may start yet.
struct pool_queue *pool_queue_new(struct pool *pool, size_t count,
                                  void (*task)(void *shared, size_t index), void *shared);

// Lets the tasks below count start.
void pool_queue_allow(struct pool_queue *queue, size_t count);

// Runs tasks, or helps with their loops, until one of them has set the flag.
void pool_queue_work(struct pool_queue *queue, const atomic_bool *until);

// Waits for the tasks that have started.
void pool_queue_free(struct pool_queue *queue);

// cpu.c: how many threads are worth starting.

// The CPUs that affinity and control-group quotas leave us; at least 1.
size_t cpu_count(void);

// The lowest CPU quota, rounded up, of a control group and those above it, or SIZE_MAX.
// root is where the hierarchy (version 1 or 2) is mounted.
size_t cpu_quota(const char *root, const char *group);
