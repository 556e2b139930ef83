#include "base/arena.h"

#include <stdlib.h>

#define SMALLEST_BLOCK (4 * KIB)
#define LARGEST_BLOCK (4 * MIB)

struct arena_block {
	struct arena_block *next;
	_Alignas(8) char bytes[];
};

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = memory_alloc(size, 1);
	block->next = arena->blocks;
	arena->blocks = block;
	arena->size += size;
	return block->bytes;
}

void *arena_alloc_in_new_block(struct arena *arena, size_t count, size_t width)
{
	size_t size;
	if (__builtin_mul_overflow(count, width, &size) || size > PTRDIFF_MAX)
		memory_exhausted();
	size += padding_to_8(size);
	size_t block_size = SMALLEST_BLOCK;
	while (block_size < MIN(arena->size, LARGEST_BLOCK))
		block_size *= 2;
	if (size > block_size / 4)
		return add_block(arena, sizeof(struct arena_block) + size);
	char *start = add_block(arena, block_size);
	arena->next = start + size;
	arena->room = block_size - sizeof(struct arena_block) - size;
	return start;
}

struct span arena_copy_span(struct arena *arena, struct span text)
{
	char *copy = arena_alloc(arena, text.size + 1, 1);
	if (text.size)
		memcpy(copy, text.data, text.size);
	copy[text.size] = '\0';
	return (struct span){copy, text.size};
}

void arena_adopt(struct arena *arena, struct arena *from)
{
	struct arena_block **end = &from->blocks;
	while (*end)
		end = &(*end)->next;
	*end = arena->blocks;
	arena->blocks = from->blocks;
	arena->size += from->size;
	*from = (struct arena){0};
}

void arena_free(struct arena *arena)
{
	for (struct arena_block *block = arena->blocks, *next; block; block = next) {
		next = block->next;
		memory_free(block);
	}
	*arena = (struct arena){0};
}
