// arena.h: memory for things that die together. A zeroed arena is empty. Not thread-safe.
#pragma once
#include "base/memory.h"
#include "base/span.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room;               // Bytes free at next.
	size_t size;               // Bytes in all blocks.
	struct arena_stock *stock; // If not NULL, where its blocks come from and go back to.
};

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_ZEROED(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

__attribute__((returns_nonnull)) void *arena_alloc_in_new_block(struct arena *arena, size_t count,
                                                                size_t width);

// Uninitialised, aligned to 8, and never NULL.
static inline void *arena_alloc(struct arena *arena, size_t count, size_t width)
{
	size_t size;
	if (__builtin_mul_overflow(count, width, &size) || size >= arena->room)
		return arena_alloc_in_new_block(arena, count, width);
	void *start = arena->next;
	size += padding_to_8(size);
	arena->next += size;
	arena->room -= size;
	return start;
}

static inline void *arena_zeroed(struct arena *arena, size_t count, size_t width)
{
	return memset(arena_alloc(arena, count, width), 0, count * width);
}

static inline void *arena_copy(struct arena *arena, const void *from, size_t count, size_t width)
{
	void *copy = arena_alloc(arena, count, width);
	return count ? memcpy(copy, from, count * width) : copy;
}

// Moves a VECTOR's items into the arena, stores their address and number, and frees the vector.
#define ARENA_TAKE(arena, vector, items_out, count_out)                                        \
	(*(items_out) =                                                                        \
	         arena_copy(arena, (vector)->items, (vector)->count, sizeof *(vector)->items), \
	 *(count_out) = (vector)->count, vector_free(vector))

// The copy is followed by a NUL, so its data is also a C string.
struct span arena_copy_span(struct arena *arena, struct span text);
const char *arena_copy_string(struct arena *arena, const char *text); // NULL gives NULL.
PRINTF_LIKE(2, 3) const char *arena_printf(struct arena *arena, const char *format, ...);

// Moves all of from's memory to arena, so that a thread can hand over what it built.
void arena_adopt(struct arena *arena, struct arena *from);

void arena_free(struct arena *arena);

// Blocks that arenas on any thread reuse, as fresh pages from the system cost more than filling
// them does. It must outlive those arenas.
struct arena_stock *arena_stock_new(void);
void arena_stock_free(struct arena_stock *stock);
