#include "base/memory.h"

#include "os/os.h"
#include <setjmp.h>
#include <stdlib.h>

#define HUGE_FROM (4 * MIB) // Smaller blocks are mostly reused, not faulted in.
#define FIRST_LEDGER_SLOTS 64

struct memory_guard {
	struct memory_guard *next;
	void (*release)(void *resource);
	void *resource;
};

struct attempt {
	jmp_buf landing;
	struct memory_ledger *ledger;
};

static void (*exhaustion_handler)(void);

static OS_THREAD_LOCAL struct attempt *current_attempt;

static struct memory_ledger *current_ledger(void)
{
	return current_attempt ? current_attempt->ledger : NULL;
}

// The slot that holds the block, or else the free one where it belongs.
static void **find_slot(const struct memory_ledger *ledger, const void *block)
{
	size_t mask = ledger->capacity - 1;
	size_t at = (size_t)((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
	while (ledger->blocks[at] && ledger->blocks[at] != block)
		at = (at + 1) & mask;
	return &ledger->blocks[at];
}

// Called before an allocation, so that listing the new block cannot fail.
static void reserve_slot(void)
{
	struct memory_ledger *ledger = current_ledger();
	if (!ledger || ledger->count < ledger->capacity / 2)
		return;
	struct memory_ledger larger = *ledger;
	larger.capacity = MAX(2 * ledger->capacity, FIRST_LEDGER_SLOTS);
	larger.blocks = (void **)calloc(larger.capacity, sizeof *larger.blocks);
	if (!larger.blocks)
		memory_exhausted();
	for (size_t i = 0; i < ledger->capacity; i++)
		if (ledger->blocks[i])
			*find_slot(&larger, ledger->blocks[i]) = ledger->blocks[i];
	free((void *)ledger->blocks);
	*ledger = larger;
}

static void list_block(void *block)
{
	if (!current_ledger())
		return;
	void **slot = find_slot(current_attempt->ledger, block);
	current_attempt->ledger->count += !*slot;
	*slot = block;
}

static void unlist_block(const void *block)
{
	struct memory_ledger *ledger = current_ledger();
	void **slot = ledger && ledger->count ? find_slot(ledger, block) : NULL;
	if (!slot || !*slot)
		return;
	*slot = NULL;
	ledger->count--;
	// The gap would hide the blocks that follow it, so place those again.
	size_t mask = ledger->capacity - 1;
	for (size_t at = (size_t)(slot - ledger->blocks); ledger->blocks[at = (at + 1) & mask];) {
		void *later = ledger->blocks[at];
		ledger->blocks[at] = NULL;
		*find_slot(ledger, later) = later;
	}
}

void memory_guard(void (*release)(void *resource), void *resource)
{
	if (!current_ledger())
		return;
	struct memory_guard *guard = malloc(sizeof *guard);
	if (!guard) {
		release(resource);
		memory_exhausted();
	}
	*guard = (struct memory_guard){current_attempt->ledger->guards, release, resource};
	current_attempt->ledger->guards = guard;
}

void memory_unguard(const void *resource)
{
	if (!current_ledger())
		return;
	struct memory_guard **link = &current_attempt->ledger->guards;
	while (*link && (*link)->resource != resource)
		link = &(*link)->next;
	struct memory_guard *guard = *link;
	*link = guard ? guard->next : NULL;
	free(guard);
}

static void release_all(struct memory_ledger *ledger)
{
	while (ledger->guards) {
		struct memory_guard guard = *ledger->guards;
		free(ledger->guards);
		ledger->guards = guard.next;
		guard.release(guard.resource);
	}
	for (size_t i = 0; i < ledger->capacity; i++)
		free(ledger->blocks[i]);
	memory_ledger_free(ledger);
}

void memory_ledger_free(struct memory_ledger *ledger)
{
	free((void *)ledger->blocks);
	*ledger = (struct memory_ledger){0};
}

bool memory_try(struct memory_ledger *ledger, void (*work)(void *state), void *state)
{
	struct attempt attempt = {.ledger = ledger}, *const outer = current_attempt;
	if (setjmp(attempt.landing)) {
		current_attempt = outer;
		return false;
	}
	current_attempt = &attempt;
	work(state);
	current_attempt = outer;
	return true;
}

void memory_on_exhaustion(void (*handler)(void))
{
	exhaustion_handler = handler;
}

void memory_exhausted(void)
{
	if (current_attempt) {
		release_all(current_attempt->ledger);
		longjmp(current_attempt->landing, 1);
	}
	if (exhaustion_handler)
		exhaustion_handler();
	abort();
}

static size_t total_size(size_t count, size_t width)
{
	size_t size;
	if (__builtin_mul_overflow(count, width, &size) || size > PTRDIFF_MAX)
		memory_exhausted();
	return size ? size : 1;
}

static void *adopt(void *block, size_t size)
{
	if (!block)
		memory_exhausted();
	list_block(block);
	// Faulting in small pages costs several times what filling them does.
	if (size >= HUGE_FROM)
		os_advise_huge(block, size);
	return block;
}

void *memory_alloc(size_t count, size_t width)
{
	size_t size = total_size(count, width);
	reserve_slot();
	return adopt(size < HUGE_FROM ? malloc(size) : os_alloc_huge(size), size);
}

void *memory_zeroed(size_t count, size_t width)
{
	size_t size = total_size(count, width);
	reserve_slot();
	return adopt(calloc(size, 1), size);
}

void *memory_resize(void *block, size_t count, size_t width)
{
	if (!block)
		return memory_alloc(count, width);
	size_t size = total_size(count, width);
	reserve_slot();
	unlist_block(block);
	void *resized = realloc(block, size);
	if (!resized)
		list_block(block);
	return adopt(resized, size);
}

void memory_free(void *block)
{
	unlist_block(block);
	free(block);
}

void memory_release(void *pointer_to_block)
{
	void *block;
	memcpy((void *)&block, pointer_to_block, sizeof block);
	memory_free(block);
}

void *memory_grow(void *block, size_t *capacity, size_t wanted, size_t width)
{
	*capacity = MAX(MAX(wanted, *capacity * 2), 8);
	return memory_resize(block, *capacity, width);
}

void vector_free(void *vector)
{
	memory_release(vector);
	memset(vector, 0, sizeof(VECTOR(char)));
}
