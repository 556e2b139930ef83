#include "base/arena.h"

#include "base/buffer.h"

#define SMALLEST_BLOCK (4 * KIB)
#define LARGEST_BLOCK (4 * MIB)
#define STOCK_BLOCK (64 * KIB)

struct arena_block {
	struct arena_block *next;
	struct arena_stock *stock; // Its owner, or NULL.
	_Alignas(8) char bytes[];
};

struct arena_stock {
	os_mutex lock;
	struct arena_block *spare;
	struct arena memory;
};

struct arena_stock *arena_stock_new(void)
{
	struct arena_stock *stock = memory_zeroed(1, sizeof *stock);
	stock->lock = OS_MUTEX_INIT;
	return stock;
}

void arena_stock_free(struct arena_stock *stock)
{
	arena_free(&stock->memory);
	memory_free(stock);
}

static struct arena_block *take_from_stock(struct arena_stock *stock)
{
	os_mutex_lock(&stock->lock);
	struct arena_block *block = stock->spare;
	if (block)
		stock->spare = block->next;
	else
		block = arena_alloc(&stock->memory, STOCK_BLOCK, 1);
	os_mutex_unlock(&stock->lock);
	return block;
}

static void free_block(struct arena_block *block)
{
	struct arena_stock *stock = block->stock;
	if (!stock) {
		memory_free(block);
		return;
	}
	os_mutex_lock(&stock->lock);
	block->next = stock->spare;
	stock->spare = block;
	os_mutex_unlock(&stock->lock);
}

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_stock *stock = size == STOCK_BLOCK ? arena->stock : NULL;
	struct arena_block *block = stock ? take_from_stock(stock) : memory_alloc(size, 1);
	block->stock = stock;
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
	size_t block_size = arena->stock ? STOCK_BLOCK : SMALLEST_BLOCK;
	while (!arena->stock && block_size < MIN(arena->size, LARGEST_BLOCK))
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

const char *arena_copy_string(struct arena *arena, const char *text)
{
	return text ? arena_copy_span(arena, span_of(text)).data : NULL;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	va_list args;
	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	return arena_copy_span(arena, buffer_span(&text)).data;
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
		free_block(block);
	}
	*arena = (struct arena){0};
}
