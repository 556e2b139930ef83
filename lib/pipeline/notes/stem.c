#include "pipeline/notes/stem.h"

// -fprofile-dir makes one name of a path, with '#' for each slash.
static bool is_separator(char c)
{
	return c == '/' || c == '#';
}

struct span stem_name(struct span stem)
{
	size_t start = stem.size;
	while (start && !is_separator(stem.data[start - 1]))
		start--;
	return span_from(stem, start);
}

struct shared_end stem_shared_end(struct span a, struct span b)
{
	struct shared_end end = {0};
	for (size_t size = 1; size <= MIN(a.size, b.size); size++) {
		char x = a.data[a.size - size], y = b.data[b.size - size];
		if (is_separator(x) && is_separator(y))
			end = (struct shared_end){end.parts + 1, size};
		else if (x != y)
			break;
	}
	return end;
}
