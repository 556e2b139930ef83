#include "reader/coverage/patch.h"

#include "algo/span_set.h"
#include "io/text.h"

struct parser {
	struct patch *patch;
	struct lines lines;
	struct span git_names;   // Of the "diff --git" line that heads this file, if any.
	struct patch_file *file; // The one that hunks belong to, or NULL.
	bool is_renamed;         // Its names came from git's header, where they have no prefix.
};

// What follows a backslash in C's quotes.
static char take_escape(struct span *rest)
{
	static const char letters[] = "abtnvfr";
	const char *letter = memchr(letters, rest->data[0], sizeof letters - 1);
	uint8_t value = letter ? (uint8_t)('\a' + (letter - letters)) : (uint8_t)rest->data[0];
	size_t digits = 0;
	while (digits < MIN(rest->size, 3) && rest->data[digits] >= '0' &&
	       rest->data[digits] <= '7') {
		value = (uint8_t)((digits ? value << 3 : 0) | (rest->data[digits] - '0'));
		digits++;
	}
	*rest = span_from(*rest, MAX(digits, 1));
	return (char)value;
}

// NULL for /dev/null. A tab ends a name that has no quotes, and a date may follow it.
static const char *parse_name(struct span text, struct arena *arena)
{
	struct span name;
	if (!span_take_prefix(&text, "\"")) {
		span_split(&text, '\t', &name);
		return span_equal(name, span_of("/dev/null")) ? NULL
		                                              : arena_copy_span(arena, name).data;
	}
	char *plain = ARENA_ZEROED(arena, char, text.size + 1);
	for (char *to = plain; text.size && text.data[0] != '"'; to++) {
		*to = text.data[0];
		text = span_from(text, 1);
		if (*to == '\\' && text.size)
			*to = take_escape(&text);
	}
	return plain;
}

static const char *without_first_folder(const char *name)
{
	const char *slash = name ? strchr(name, '/') : NULL;
	return slash ? slash + 1 : name;
}

// Whether the names start with folders that only tell the two sides apart, as a/ and b/ do.
static bool has_side_folders(const struct parser *p, const char *old_name, const char *name)
{
	// With --no-index, git compares any two names.
	if (p->git_names.size && old_name && name &&
	    span_starts_with(span_of(old_name), span_of("a/")) &&
	    span_starts_with(span_of(name), span_of("b/")))
		return true;
	if (old_name && name)
		return strcmp(old_name, name) != 0 &&
		       strcmp(without_first_folder(old_name), without_first_folder(name)) == 0;
	// With --no-prefix, git's first line has one name twice.
	struct span names = p->git_names;
	size_t half = names.size / 2;
	if (names.size)
		return !span_equal((struct span){names.data, half}, span_from(names, half + 1));
	return name && span_starts_with(span_of(name), span_of("b/"));
}

static void start_file(struct parser *p, const char *old_name, const char *name)
{
	p->file = vector_push(&p->patch->files);
	*p->file = (struct patch_file){old_name, name};
}

static void read_names(struct parser *p, struct span old_text, struct span text)
{
	const char *old_name = parse_name(old_text, &p->patch->arena);
	const char *name = parse_name(text, &p->patch->arena);
	if (p->is_renamed)
		p->is_renamed = false;
	else if (has_side_folders(p, old_name, name))
		start_file(p, without_first_folder(old_name), without_first_folder(name));
	else
		start_file(p, old_name ? name : NULL,
		           name); // Such as a.c.orig, which is no rename.
	p->git_names.size = 0;
}

struct hunk_side {
	uint32_t line, left; // The next line's number, and how many are still to come.
};

// "START[,COUNT]". With a count of 0, START is the line before the hunk.
static bool parse_side(struct span text, const char *sign, struct hunk_side *side)
{
	struct span start_text;
	uint64_t start, count = 1;
	if (!span_take_prefix(&text, sign) ||
	    (span_split(&text, ',', &start_text) && !span_to_decimal(text, &count)) ||
	    !span_to_decimal(start_text, &start) || saturating_sum(start, count) >= UINT32_MAX)
		return false;
	*side = (struct hunk_side){(uint32_t)start + !count, (uint32_t)count};
	return side->line;
}

static bool read_hunk_line(struct parser *p, struct span text, struct hunk_side *old,
                           struct hunk_side *new)
{
	if (span_take_prefix(&text, "\\")) // "No newline at end of file".
		return true;
	bool is_added = span_take_prefix(&text, "+"),
	     is_removed = !is_added && span_take_prefix(&text, "-");
	if ((!is_added && !is_removed && text.size && !span_take_prefix(&text, " ")) ||
	    (!is_added && !old->left) || (!is_removed && !new->left))
		return error_at_line(p->lines.err, p->lines.number,
		                     "this line does not fit the lengths in its hunk's @@ line");
	if (is_added)
		line_ranges_add(&p->file->changed, new->line, new->line);
	if (!is_removed) {
		*vector_push(&p->file->lines) = (struct patch_line){new->line++, text};
		new->left--;
	}
	if (!is_added) {
		old->line++;
		old->left--;
	}
	if (is_added || is_removed)
		*vector_push(&p->file->shifts) = (struct patch_shift){new->line, old->line};
	return true;
}

static bool read_hunk(struct parser *p, struct span ranges)
{
	struct error *err = p->lines.err;
	struct hunk_side old, new;
	if (!p->file || p->is_renamed)
		return error_at_line(err, p->lines.number,
		                     "a hunk comes before its --- and +++ lines");
	if (!parse_side(span_take_word(&ranges), "-", &old) ||
	    !parse_side(span_take_word(&ranges), "+", &new))
		return error_at_line(err, p->lines.number,
		                     "a hunk must start '@@ -OLD,N +NEW,N @@'");
	size_t known = p->file->lines.count;
	if (known && new.line <= p->file->lines.items[known - 1].line)
		return error_at_line(err, p->lines.number,
		                     "this hunk starts before the last one ends");
	for (struct span line; old.left || new.left;) {
		if (!lines_next(&p->lines, &line))
			return error_at_line(err, p->lines.number, "truncated inside a hunk");
		if (!read_hunk_line(p, line, &old, &new))
			return false;
	}
	return true;
}

// Gives whether the line is part of a diff.
static bool read_header(struct parser *p, struct span line)
{
	struct lines ahead = p->lines;
	struct span next;
	if (span_take_prefix(&line, "diff --git ")) {
		*p = (struct parser){p->patch, p->lines, line};
	} else if (p->git_names.size && span_take_prefix(&line, "rename from ")) {
		start_file(p, parse_name(line, &p->patch->arena), NULL);
		p->is_renamed = true;
	} else if (p->git_names.size && span_take_prefix(&line, "copy from ")) {
		start_file(p, NULL, NULL);
		p->is_renamed = true;
	} else if (p->is_renamed &&
	           (span_take_prefix(&line, "rename to ") || span_take_prefix(&line, "copy to "))) {
		p->file->name = parse_name(line, &p->patch->arena);
	} else if (span_take_prefix(&line, "--- ") && lines_next(&ahead, &next) &&
	           span_take_prefix(&next, "+++ ")) {
		p->lines = ahead;
		read_names(p, line, next);
		if (!span_starts_with(p->lines.rest, span_of("@@")))
			error_at_line(p->lines.err, p->lines.number,
			              "no hunk follows this line; is the diff truncated?");
	} else {
		return span_take_prefix(&line, "Binary files ");
	}
	return true;
}

// The line numbers of a series of commits are not those of the last one.
static bool check_each_file_once(const struct patch *patch, struct error *err)
{
	CLEANUP(span_set_free) struct span_set names = {0};
	for (size_t i = 0; i < patch->files.count; i++) {
		const char *name = patch->files.items[i].name;
		size_t known = names.list.count;
		if (name && span_set_intern(&names, span_of(name), NULL) < known)
			return error_set(
				err, ERROR_UNSUPPORTED,
				"it changes %s twice; give one diff of the whole change, as "
				"'git diff BASE...HEAD' does",
				name);
	}
	return true;
}

bool patch_read(struct span text, struct patch *patch, struct error *err)
{
	struct parser p = {patch, lines_over(text, err)};
	bool is_from_git = span_contains(text, span_of("diff --git "));
	bool is_diff = false, is_in_message = false; // A mail's message may quote a diff.
	for (struct span line; lines_next(&p.lines, &line);) {
		is_in_message |= is_from_git && span_starts_with(line, span_of("From "));
		is_in_message &= !span_starts_with(line, span_of("diff --"));
		if (is_in_message)
			continue;
		if (span_take_prefix(&line, "@@@ "))
			error_at_line(
				err, p.lines.number,
				"this is the combined diff of a merge; diff against one parent");
		else if (!is_from_git && span_take_prefix(&line, "Only in "))
			error_at_line(
				err, p.lines.number,
				"the diff leaves out this file's lines; make it with 'diff -N'");
		else if (span_take_prefix(&line, "@@ "))
			read_hunk(&p, line);
		else
			is_diff |= read_header(&p, line);
	}
	if (!is_diff && span_trim(text).size)
		error_set(
			err, ERROR_MALFORMED,
			"it is no unified diff; make one with 'git diff --no-color' or 'diff -u'");
	return !err->code && check_each_file_once(patch, err);
}

uint32_t patch_find_misfit(const struct patch_file *file, struct span text)
{
	struct error err = {0};
	struct lines lines = lines_over(text, &err);
	struct span line = {0};
	for (size_t i = 0; i < file->lines.count; i++) {
		const struct patch_line *wanted = &file->lines.items[i];
		while (lines.number < wanted->line && lines_next(&lines, &line))
			continue;
		if (lines.number != wanted->line ||
		    !span_equal(line, text_without_bom(wanted->text)))
			return wanted->line;
	}
	return 0;
}
