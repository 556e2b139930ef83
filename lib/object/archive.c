// archive.c: the members of static libraries, as GNU, BSD and Windows tools write them.
#include "object/internal.h"

struct archive archive_over(struct cursor c)
{
	struct archive archive = {.c = c, .start = c.pos};
	archive.is_thin = span_equal(cursor_span(&archive.c, 8, "the magic"), span_of("!<thin>\n"));
	return archive;
}

// It ends with "/\n", or on Windows with a NUL.
static struct span long_name(const struct archive *archive, uint64_t offset)
{
	if (offset >= archive->long_names.size) {
		error_at_offset(archive->c.err, archive->c.pos, "a member's name is missing");
		return (struct span){0};
	}
	struct span name = span_from(archive->long_names, (size_t)offset);
	size_t size = 0;
	while (size < name.size && name.data[size] && name.data[size] != '\n')
		size++;
	return (struct span){name.data, size};
}

// Gives false for a table of the archive's own.
static bool read_member(struct archive *archive, struct archive_member *member)
{
	const char *what = "a member's header";
	struct cursor *c = &archive->c;
	size_t start = c->pos;
	struct span name = cursor_span(c, 16, what);
	cursor_take(c, 32, 1, what); // Time, owner and mode.
	struct span size_field = cursor_span(c, 10, what);
	uint64_t size, number;
	if (!span_equal(cursor_span(c, 2, what), span_of("`\n")) ||
	    !span_to_decimal(span_trim(size_field), &size))
		return error_at_offset(c->err, start, "a member's header is damaged");
	name = span_trim(name);
	bool has_slash = span_starts_with(name, span_of("/"));
	bool is_long = has_slash && span_to_decimal(span_from(name, 1), &number);
	bool is_table = has_slash && !is_long;
	member->content = cursor_section(c, archive->is_thin && !is_table ? 0 : size, "a member");
	if ((c->pos - archive->start) % 2 && cursor_left(c))
		cursor_u8(c, "a member");
	if (span_equal(name, span_of("//")))
		archive->long_names = cursor_span(&member->content, size, "the members' names");
	else if (is_long)
		name = long_name(archive, number);
	else if (span_starts_with(name, span_of("#1/")) &&
	         span_to_decimal(span_from(name, 3), &number))
		name = object_name_before(cursor_span(&member->content, number, what), '\0');
	name.size -= span_ends_with(name, span_of("/"));
	member->name = name;
	return cursor_ok(c) && !is_table && !span_starts_with(name, span_of("__.SYMDEF"));
}

bool archive_next(struct archive *archive, struct archive_member *member)
{
	while (cursor_left(&archive->c) && cursor_ok(&archive->c))
		if (read_member(archive, member))
			return true;
	return false;
}
