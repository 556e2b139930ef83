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

// A loop whose tasks are allowed to start bit by bit, while the thread that owns it does other
// work.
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
