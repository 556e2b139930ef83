#include "process.h"

#include "base/memory.h"
#include <stdio.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static void end_without_memory(void)
{
	fputs("error: out of memory\n", stderr);
	_exit(1);
}

// Each batch of inputs needs the scratch memory of the one before. By default glibc would hand
// it back to the system and fault it in again.
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, (int)(4 * MIB));
	mallopt(M_TRIM_THRESHOLD, (int)(32 * MIB));
	mallopt(M_ARENA_MAX, 1); // What one thread frees, another can use.
	mallopt(M_TOP_PAD, (int)MIB);
#endif
}

void process_prepare(void)
{
	memory_on_exhaustion(end_without_memory);
	keep_freed_memory();
}
