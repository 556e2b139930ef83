#include "symbol/static_name.h"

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
