#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#define PIECE_NAMES 2048
// libiberty keeps a C++ symbol's tree on the stack, at about 100 bytes for each character.
#define LONGEST_SYMBOL (4 * KIB)

struct span demangle_find_symbol(struct span name)
{
	size_t start = name.size;
	while (start && name.data[start - 1] != ';' && name.data[start - 1] != ':')
		start--;
	struct span symbol = span_from(name, start);
	bool is_mangled =
		span_starts_with(symbol, span_of("_Z")) || span_starts_with(symbol, span_of("_R"));
	return is_mangled ? symbol : span_from(name, name.size);
}

struct printing {
	struct buffer *out;
	size_t start;
	jmp_buf too_long;
};

// Back references let a short symbol stand for gigabytes, and libiberty has no way to be told to
// stop. Its callback interfaces keep their state on the stack, so a jump out of them is safe.
static void take_text(const char *text, size_t size, void *shared)
{
	struct printing *printing = shared;
	if (printing->out->size - printing->start + size > DEMANGLE_LIMIT)
		longjmp(printing->too_long, 1);
	buffer_put(printing->out, text, size);
}

typedef int demangler(const char *symbol, int options, demangle_callbackref take, void *shared);

static bool put_with(demangler *print, const char *symbol, struct buffer *out)
{
	struct printing printing = {.out = out, .start = out->size};
	if (!setjmp(printing.too_long)) {
		if (print(symbol, DMGL_PARAMS | DMGL_ANSI, take_text, &printing))
			return true;
	}
	out->size = printing.start;
	return false;
}

bool demangle_put(struct buffer *out, struct span name)
{
	struct span symbol = demangle_find_symbol(name);
	if (!symbol.size || symbol.size >= LONGEST_SYMBOL || memchr(symbol.data, 0, symbol.size))
		return false;
	char text[LONGEST_SYMBOL];
	memcpy(text, symbol.data, symbol.size);
	text[symbol.size] = '\0';
	size_t start = out->size;
	buffer_put(out, name.data, name.size - symbol.size);
	// Rust goes first, since its older symbols are also valid C++ ones.
	if (put_with(rust_demangle_callback, text, out) ||
	    put_with(cplus_demangle_v3_callback, text, out))
		return true;
	out->size = start;
	return false;
}

static struct span demangle_through(struct buffer *scratch, struct arena *arena, struct span name)
{
	scratch->size = 0;
	return demangle_put(scratch, name) ? arena_copy_span(arena, buffer_span(scratch)) : name;
}

struct span demangle(struct arena *arena, struct span name)
{
	CLEANUP(buffer_free) struct buffer scratch = {0};
	return demangle_through(&scratch, arena, name);
}

struct batch {
	char *first;
	size_t stride;
	struct arena *arenas; // One for each piece.
};

static void demangle_piece(void *shared, size_t begin, size_t end)
{
	const struct batch *batch = shared;
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = begin; i < end; i++) {
		struct span *name = (void *)(batch->first + i * batch->stride);
		*name = demangle_through(&scratch, &batch->arenas[begin / PIECE_NAMES], *name);
	}
}

void demangle_all(struct pool *pool, struct arena *arena, struct span *first, size_t count,
                  size_t stride)
{
	size_t pieces = divide_up(count, PIECE_NAMES);
	struct batch batch = {(char *)first, stride, memory_zeroed(pieces, sizeof *batch.arenas)};
	pool_for_ranges(pool, count, PIECE_NAMES, demangle_piece, &batch);
	for (size_t i = 0; i < pieces; i++)
		arena_adopt(arena, &batch.arenas[i]);
	free(batch.arenas);
}
