#include "base/memory.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)
#define HUGE_FROM (2 * HUGE_PAGE) // Smaller blocks are mostly reused, not faulted in.
#define SMALL_PAGE (4 * KIB)

static void (*exhaustion_handler)(void);

#ifdef __GLIBC__
// After dlopen, glibc would otherwise allocate this on first use, and abort if it cannot.
__attribute__((tls_model("initial-exec")))
#endif
static _Thread_local jmp_buf *innermost_try;

bool memory_try(void (*work)(void *state), void *state)
{
	jmp_buf landing, *const outer = innermost_try;
	if (setjmp(landing)) {
		innermost_try = outer;
		return false;
	}
	innermost_try = &landing;
	work(state);
	innermost_try = outer;
	return true;
}

void memory_on_exhaustion(void (*handler)(void))
{
	exhaustion_handler = handler;
}

void memory_exhausted(void)
{
	if (innermost_try)
		longjmp(*innermost_try, 1);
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

// Faulting in small pages costs several times what filling them does.
static void *with_huge_pages(void *block, size_t size)
{
	if (!block)
		memory_exhausted();
#ifdef MADV_HUGEPAGE
	if (size >= HUGE_FROM) {
		size_t lead = (uintptr_t)block % SMALL_PAGE;
		madvise((char *)block - lead, size + lead, MADV_HUGEPAGE);
	}
#else
	(void)size;
#endif
	return block;
}

void *memory_alloc(size_t count, size_t width)
{
	size_t size = total_size(count, width);
	void *block = NULL;
	if (size < HUGE_FROM)
		block = malloc(size);
	else if (posix_memalign(&block, HUGE_PAGE, size))
		block = NULL;
	return with_huge_pages(block, size);
}

void *memory_zeroed(size_t count, size_t width)
{
	size_t size = total_size(count, width);
	return with_huge_pages(calloc(size, 1), size);
}

void *memory_resize(void *block, size_t count, size_t width)
{
	if (!block)
		return memory_alloc(count, width);
	size_t size = total_size(count, width);
	return with_huge_pages(realloc(block, size), size);
}

void memory_release(void *pointer_to_block)
{
	void *block;
	memcpy((void *)&block, pointer_to_block, sizeof block);
	free(block);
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
