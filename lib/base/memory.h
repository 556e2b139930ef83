// memory.h: allocation that never returns NULL.
// Running out of memory ends the run in one place: it must never pass for a bad file.
#pragma once
#include "base/common.h"

// The handler must not return. Without one, the process aborts.
void memory_on_exhaustion(void (*handler)(void));
__attribute__((noreturn)) void memory_exhausted(void);

// All that was allocated or guarded under memory_try, and not yet given back. Zeroed is empty.
struct memory_ledger {
	void **blocks; // A hash set.
	size_t count, capacity;
	struct memory_guard *guards; // Newest first.
};

// For libproftool, whose host must go on. If memory runs out, work stops where it is, all that the
// ledger holds is released, and the result is false. work must use no other thread.
bool memory_try(struct memory_ledger *ledger, void (*work)(void *state), void *state);

// Frees the ledger itself, but not what it lists.
void memory_ledger_free(struct memory_ledger *ledger);

// For a descriptor or another library's object: if memory runs out under memory_try before
// memory_unguard, release is called, while the stack and all blocks are still there.
void memory_guard(void (*release)(void *resource), void *resource);
void memory_unguard(const void *resource);

// All are released with memory_free, never with free. Large blocks ask for huge pages.
__attribute__((malloc, returns_nonnull)) void *memory_alloc(size_t count, size_t width);
__attribute__((malloc, returns_nonnull)) void *memory_zeroed(size_t count, size_t width);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t width);
void memory_free(void *block); // May be NULL.

// For CLEANUP on a pointer variable.
void memory_release(void *pointer_to_block);

// A growable array; zeroed is empty. Growth moves the items.
#define VECTOR(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

#define vector_reserve(vector, wanted)                                           \
	((void)((wanted) > (vector)->capacity &&                                 \
	        ((vector)->items = (__typeof__((vector)->items))memory_grow(     \
			 (void *)(vector)->items, &(vector)->capacity, (wanted), \
			 sizeof(__typeof__(*(vector)->items))))))

// Appends an uninitialised item and gives its address.
#define vector_push(vector) \
	(vector_reserve(vector, (vector)->count + 1), &(vector)->items[(vector)->count++])

__attribute__((returns_nonnull)) void *memory_grow(void *block, size_t *capacity, size_t wanted,
                                                   size_t width);

// Frees any VECTOR and leaves it empty. Fits CLEANUP.
void vector_free(void *vector);
