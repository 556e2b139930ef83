// A header line starts afresh, so a large text is cut at headers and its pieces are read side by
// side.
#include "reader/sample/internal.h"

#define PIECE_SIZE (512 * KIB)
#define PREFETCH_DISTANCE KIB
#define OVERFLOW_CAUSE "repeated entries of this function add up to more than 64 bits"

struct open_function {
	struct sample_list_start start;
	uint64_t line;
};

struct piece {
	const struct input *in;
	struct lines lines;
	uint64_t line; // The number of the one being read, within the piece.
	struct sample_profile profile;
	struct sample_builder builder;
	VECTOR(struct open_function) open; // The last root, and the callees that lead to this line.
	size_t metadata_depth;
	bool has_nul;
	uint64_t first_plain_line, first_context_line;
	struct error err;
};

static bool refuse(struct piece *piece, const char *cause)
{
	return error_at_line(&piece->err, piece->line, "%s", cause);
}

static void open_function(struct piece *piece, const struct sample_name *name, uint64_t location,
                          uint64_t total)
{
	struct open_function *open = vector_push(&piece->open);
	open->start = sample_builder_open(&piece->builder, name, location, total);
	open->line = piece->line;
	piece->metadata_depth = 0;
}

static struct sample_function *innermost_function(const struct piece *piece)
{
	return sample_builder_function(&piece->builder,
	                               piece->open.items[piece->open.count - 1].start);
}

static inline void close_down_to(struct piece *piece, size_t depth)
{
	while (piece->open.count > depth) {
		struct open_function *open = &piece->open.items[--piece->open.count];
		sample_builder_close(&piece->builder, open->start);
		if (piece->builder.adder.overflowed)
			error_at_line(&piece->err, open->line, OVERFLOW_CAUSE);
		if (!piece->open.count)
			piece->profile.roots.items[piece->profile.roots.count - 1].function =
				sample_builder_take(&piece->builder);
	}
}

static bool read_header(struct piece *piece, struct span key)
{
	uint64_t total, head;
	if (!take_last_number(&key, &head) || !take_last_number(&key, &total))
		return refuse(
			piece,
			"expected the header of a sample profile's function, NAME:TOTAL:HEAD");
	struct sample_root root = {.source_line = piece->line};
	bool is_context = span_starts_with(key, span_of("["));
	const char *fault = NULL;
	if (is_context)
		fault = sample_parse_context(key, piece->profile.names, &piece->profile.arena,
		                             &root);
	else
		root.function.name = sample_names_intern(piece->profile.names, key);
	if (fault)
		return refuse(piece, fault);
	uint64_t *first = is_context ? &piece->first_context_line : &piece->first_plain_line;
	*first = *first ? *first : root.source_line;
	*vector_push(&piece->profile.roots) = root;
	open_function(piece, root.function.name, 0, total);
	innermost_function(piece)->head = head;
	return true;
}

static bool is_setting(struct span line, const char *label, uint64_t *value)
{
	return span_starts_with(line, span_of(label)) &&
	       span_to_decimal(span_trim(span_from(line, strlen(label))), value);
}

static bool read_metadata(struct piece *piece, struct span line, size_t depth)
{
	struct sample_function *function = innermost_function(piece);
	uint64_t value;
	piece->metadata_depth = depth;
	if (is_setting(line, "!CFGChecksum:", &value)) {
		function->checksum = value;
		piece->profile.traits.probes |= value && depth == 1;
	} else if (is_setting(line, "!Attributes:", &value) && value <= UINT32_MAX) {
		function->attributes = (uint32_t)value;
		piece->profile.traits.preinlined |= (value & SAMPLE_SHOULD_BE_INLINED) != 0;
	} else if (depth != 1 || !span_equal(line, span_of("!Flat"))) {
		return refuse(
			piece,
			"expected !CFGChecksum: NUMBER, !Attributes: NUMBER or a top-level !Flat");
	}
	piece->profile.traits.parts |= sample_metadata_parts(function, piece->open.count > 1);
	return true;
}

// A name may hold colons and spaces: it ends at the first colon with a whole number after it.
static bool take_named_count(struct span *rest, struct span *name, uint64_t *value)
{
	*name = *rest;
	for (const char *colon; (colon = memchr(rest->data, ':', rest->size));) {
		name->size = (size_t)(colon - name->data);
		*rest = span_from(*rest, (size_t)(colon - rest->data) + 1);
		if (take_number(rest, value) && (!rest->size || rest->data[0] == ' '))
			return name->size > 0;
	}
	return false;
}

// Of a name that a line gives twice, the later count holds.
static bool drop_repeats(sample_count_list *list, size_t start)
{
	size_t kept = start, count = list->count;
	sample_sort_counts(list->items + start, count - start);
	for (size_t i = start; i < count; i++)
		if (i + 1 == count || list->items[i].name != list->items[i + 1].name)
			list->items[kept++] = list->items[i];
	list->count = kept;
	return kept < count;
}

static bool read_named_counts(struct piece *piece, struct span rest, uint64_t location,
                              enum sample_role role)
{
	sample_count_list *counts = &piece->builder.counts;
	size_t start = counts->count;
	while (take_spaces(&rest)) {
		struct span name;
		uint64_t value;
		if (!take_named_count(&rest, &name, &value))
			return refuse(piece,
			              "expected NAME:COUNT, with a count of at most 64 bits");
		sample_builder_count(&piece->builder, location, role,
		                     sample_names_intern(piece->profile.names, name), value);
	}
	if (counts->count - start > 1 && drop_repeats(counts, start) && role == SAMPLE_VTABLE)
		return refuse(piece, "the line names a vtable twice");
	return true;
}

// Passes the rest of the line, which *rest starts with, and cuts *rest to it.
static bool take_rest_of_line(struct piece *piece, struct span *rest)
{
	piece->lines.rest = *rest;
	piece->lines.number = piece->line - 1;
	lines_next(&piece->lines, rest);
	// A block of zeros, as a crash leaves it, could otherwise pass for part of a name.
	if (piece->has_nul && rest->size && memchr(rest->data, '\0', rest->size))
		refuse(piece, "the line holds a NUL byte, so the text is damaged");
	return !piece->err.code;
}

// Most lines end right after their count, so their end needs no search.
static inline bool read_count(struct piece *piece, struct span rest, uint64_t location)
{
	uint64_t value = 0;
	bool fits = take_number(&rest, &value);
	sample_builder_count(&piece->builder, location, SAMPLE_LINE, NULL, value);
	if (fits && take_char(&rest, piece->lines.terminator)) {
		piece->lines.rest = rest;
		return true;
	}
	struct span targets = rest;
	if (!take_rest_of_line(piece, &targets))
		return false;
	if (!fits || (targets.size && targets.data[0] != ' '))
		return refuse(piece, "expected a count of at most 64 bits");
	return read_named_counts(piece, targets, location, SAMPLE_TARGET);
}

static bool read_callee_or_vtables(struct piece *piece, struct span rest, uint64_t location)
{
	uint64_t total;
	if (!take_rest_of_line(piece, &rest))
		return false;
	if (span_starts_with(rest, span_of("vtables "))) {
		piece->profile.traits.parts |= PART_VTABLE_COUNTS;
		return read_named_counts(piece, span_from(rest, strlen("vtables")), location,
		                         SAMPLE_VTABLE);
	}
	if (!take_last_number(&rest, &total))
		return refuse(piece, "expected a count, or an inlined callee as NAME:TOTAL");
	if (piece->open.count > SAMPLE_DEPTH_LIMIT)
		return error_at_line(&piece->err, piece->line, SAMPLE_TOO_DEEP, SAMPLE_DEPTH_LIMIT);
	open_function(piece, sample_names_intern(piece->profile.names, rest), location, total);
	return true;
}

// Makes the function that a line of this depth belongs to the last open one.
static inline bool enter_depth(struct piece *piece, size_t depth)
{
	close_down_to(piece, depth);
	return !depth || piece->open.count ||
	       refuse(piece, "an indented line comes before any function header");
}

static bool read_line_without_location(struct piece *piece, struct span line, size_t depth)
{
	if (!take_rest_of_line(piece, &line) || !line.size || line.data[0] == '#')
		return !piece->err.code;
	if (!enter_depth(piece, depth))
		return false;
	if (!depth)
		return read_header(piece, line);
	if (line.data[0] == '!')
		return read_metadata(piece, line, depth);
	return refuse(piece,
	              "expected 'LINE: ' or 'LINE.DISCRIMINATOR: ', of at most 16 and 32 bits");
}

static inline bool read_line(struct piece *piece)
{
	struct span rest = piece->lines.rest;
	prefetch(rest.data + MIN(rest.size, PREFETCH_DISTANCE));
	piece->line++;
	size_t depth = take_spaces(&rest);
	struct span line = rest;
	uint64_t location;
	if (!depth || !take_location(&rest, &location) || !take_char(&rest, ':') ||
	    !take_char(&rest, ' '))
		return read_line_without_location(piece, line, depth);
	if (!enter_depth(piece, depth))
		return false;
	if (depth == piece->metadata_depth)
		return refuse(piece, "a function's metadata must come after its other lines");
	if (rest.size && is_digit(rest.data[0]))
		return read_count(piece, rest, location);
	return read_callee_or_vtables(piece, rest, location);
}

static void read_piece(void *pieces, size_t index)
{
	struct piece *piece = (struct piece *)pieces + index;
	piece->builder = sample_builder_new(&piece->profile.arena);
	struct span text = piece->lines.rest;
	piece->lines.err = &piece->err;
	piece->has_nul = memchr(text.data, '\0', text.size) != NULL;
	while (piece->lines.rest.size && !piece->err.code)
		read_line(piece);
	close_down_to(piece, 0);
	input_evict(piece->in, text.data, text.size);
	sample_builder_free(&piece->builder);
	vector_free(&piece->open);
}

// The offset of the first header that starts after `from`, or the size of the text.
static size_t next_header(struct lines all, size_t from)
{
	struct span rest = span_from(all.rest, MIN(from, all.rest.size)), skipped;
	while (span_split(&rest, all.terminator, &skipped))
		if (rest.size && rest.data[0] > ' ' && rest.data[0] != '#')
			return (size_t)(rest.data - all.rest.data);
	return all.rest.size;
}

// Takes over the pieces' functions, and counts their lines from the start of the file.
static bool join_pieces(struct piece *pieces, size_t count, struct sample_profile *profile,
                        struct error *err)
{
	uint64_t lines = 0, first_plain = 0, first_context = 0;
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		piece->err.position += lines;
		if (piece->err.code)
			error_copy(err, &piece->err);
		if (!first_plain && piece->first_plain_line)
			first_plain = lines + piece->first_plain_line;
		if (!first_context && piece->first_context_line)
			first_context = lines + piece->first_context_line;
		for (size_t i = 0; i < piece->profile.roots.count; i++)
			piece->profile.roots.items[i].source_line += lines;
		profile->traits.probes |= piece->profile.traits.probes;
		profile->traits.preinlined |= piece->profile.traits.preinlined;
		profile->traits.parts |= piece->profile.traits.parts;
		sample_take_roots(profile, &piece->profile);
		sample_profile_free(&piece->profile);
		lines += piece->line;
	}
	profile->traits.contexts = first_context > 0;
	if (first_plain && first_context)
		error_at_line(err, MAX(first_plain, first_context),
		              "functions with and without contexts are mixed");
	return !err->code;
}

bool sample_read_text(const struct input *in, struct pool *pool, struct sample_file *file,
                      struct error *err)
{
	struct lines all = lines_over(in->bytes, err);
	size_t size = in->bytes.size, count = 0;
	CLEANUP(memory_release)
	struct piece *pieces = memory_zeroed(divide_up(size, PIECE_SIZE), sizeof *pieces);
	for (size_t start = 0, end; start < size; start = end) {
		struct piece *piece = &pieces[count++];
		end = next_header(all, start + PIECE_SIZE);
		piece->in = in;
		piece->lines =
			(struct lines){{in->bytes.data + start, end - start}, 0, all.terminator};
		piece->profile.names = file->profile.names;
		piece->profile.arena = sample_tree_arena(file->profile.names);
	}
	pool_for(pool, count, read_piece, pieces);
	if (!join_pieces(pieces, count, &file->profile, err))
		return false;
	if (!file->profile.roots.count)
		return error_set(err, ERROR_MALFORMED,
		                 "this text holds no function of a sample profile");
	struct sample_adder adder = {&file->profile.arena, SAMPLE_SAME_RUN};
	sample_combine_roots(&adder, &file->profile.roots);
	file->format.encoding = SAMPLE_TEXT;
	file->facts.format = "text";
	return !adder.overflowed || error_at_line(err, adder.overflow_line, OVERFLOW_CAUSE);
}
