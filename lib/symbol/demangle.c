#include "symbol/demangle.h"

#include "symbol/mangled.h"
#include <setjmp.h>

#define PIECE_NAMES 2048
#define MOST_NODES ((uint64_t)1 << 18)

struct span static_name_path(struct span symbol)
{
	struct span rest = symbol, path, none = {symbol.data, 0};
	if (span_split(&rest, ';', &path))
		return path;
	// The colons of an Objective-C method belong to its selector.
	if (span_starts_with(symbol, span_of("-[")) || span_starts_with(symbol, span_of("+[")))
		return none;
	bool has_drive = symbol.size > 2 && symbol.data[1] == ':' &&
	                 (symbol.data[2] == '\\' || symbol.data[2] == '/');
	size_t drive_size = has_drive ? 2 : 0;
	rest = span_from(symbol, drive_size);
	if (!span_split(&rest, ':', &path) || span_starts_with(rest, span_of(":")))
		return none;
	return (struct span){symbol.data, drive_size + path.size};
}

struct span demangle_find_symbol(struct span name)
{
	// Most names have no prefix, and memchr tells that soonest.
	bool has_prefix = name.size &&
	                  (memchr(name.data, ';', name.size) || memchr(name.data, ':', name.size));
	size_t start = has_prefix ? name.size : 0;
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

static uint64_t count_nodes(void *shared, const struct demangle_component *node, uint64_t left,
                            uint64_t right)
{
	(void)shared;
	(void)node;
	return MIN(1 + left + right, MOST_NODES);
}

// To expand a parameter pack, libiberty follows every path through the tree before it prints.
static bool has_endless_pack(struct span symbol)
{
	static const char *const marks[] = {"Dp", "sp", "sZ", "sP"};
	size_t mark = 0;
	while (mark < COUNT_OF(marks) && !span_contains(symbol, span_of(marks[mark])))
		mark++;
	CLEANUP(mangled_free) struct mangled mangled = {0};
	// Of a symbol that does not parse here, nothing is known.
	return mark < COUNT_OF(marks) &&
	       (!mangled_parse(&mangled, MANGLED_ENCODING, span_from(symbol, 2)) ||
	        mangled_walk(&mangled, count_nodes, NULL) == MOST_NODES);
}

// In a Rust symbol, "FG" or "DG" and a number declare that many lifetimes. libiberty counts through
// them even where it prints nothing. The letters also occur in names and hashes. To tell which,
// parse a copy with each such G changed to H: that fails only if one of them was a declaration.
static bool has_endless_lifetimes(const char *symbol, struct buffer *out)
{
	static const char digits[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	CLEANUP(buffer_free) struct buffer copy = {0};
	for (const char *at = symbol; symbol[1] == 'R' && (at = strchr(at + 1, 'G'));) {
		if ((at[-1] != 'F' && at[-1] != 'D') || strspn(at + 1, digits) < 2)
			continue;
		if (!copy.size)
			buffer_put_string(&copy, symbol);
		copy.data[at - symbol] = 'H';
	}
	size_t size = out->size;
	bool is_endless = copy.size && !put_with(rust_demangle_callback, buffer_string(&copy), out);
	out->size = size;
	return is_endless;
}

bool demangle_put(struct buffer *out, struct span name)
{
	struct span symbol = demangle_find_symbol(name);
	if (!symbol.size || symbol.size >= MANGLED_LIMIT || memchr(symbol.data, 0, symbol.size))
		return false;
	char text[MANGLED_LIMIT];
	memcpy(text, symbol.data, symbol.size);
	text[symbol.size] = '\0';
	size_t start = out->size;
	buffer_put(out, name.data, name.size - symbol.size);
	// Rust goes first, since its older symbols are also valid C++ ones. Those end in a hash.
	bool may_be_rust = strstr(text, "17h") || span_starts_with(symbol, span_of("_R"));
	if ((may_be_rust && !has_endless_lifetimes(text, out) &&
	     put_with(rust_demangle_callback, text, out)) ||
	    (!has_endless_pack(symbol) && put_with(cplus_demangle_v3_callback, text, out)))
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
	memory_free(batch.arenas);
}
