#include "reader/sample/internal.h"

#include <inttypes.h>

uint64_t sample_decode_start(struct cursor *c)
{
	cursor_uleb(c, "the magic");
	uint64_t version = cursor_uleb(c, "the version");
	if (version < SAMPLE_VERSION || version > SAMPLE_NEWEST_VERSION)
		error_set(c->err, ERROR_UNSUPPORTED,
		          "sample profile version %" PRIu64 " is unknown; %d and %d can be read",
		          version, SAMPLE_VERSION, SAMPLE_NEWEST_VERSION);
	return version;
}

// The number in the first four bytes, and in *size the bytes that it takes; 0 if it takes more.
static inline uint32_t short_uleb(uint32_t bytes, size_t *size)
{
	uint32_t last_bytes = ~bytes & 0x80808080;
	*size = last_bytes ? (size_t)__builtin_ctz(last_bytes) / 8 + 1 : 0;
	bytes &= last_bytes ^ (last_bytes - 1);
	return (bytes & 0x7f) | (bytes & 0x7f00) >> 1 | (bytes & 0x7f0000) >> 2 |
	       (bytes & 0x7f000000) >> 3;
}

// For numbers whose size varies at random, where cursor_uleb's branches would be mispredicted.
static inline uint64_t read_number(struct cursor *c, const char *what)
{
	size_t size = 0;
	uint32_t number =
		cursor_left(c) >= 4
			? short_uleb(load_u32(c->data + c->pos, HOST_IS_BIG_ENDIAN), &size)
			: 0;
	c->pos += size;
	return size ? number : cursor_uleb(c, what);
}

static inline size_t read_length(struct cursor *c, const char *what)
{
	uint64_t length = cursor_uleb(c, what);
	if (length <= cursor_left(c))
		return (size_t)length;
	cursor_take(c, length, 1, what);
	return 0;
}

size_t sample_decode_length(struct cursor *c, const char *what)
{
	return read_length(c, what);
}

static inline uint64_t read_location(struct cursor *c)
{
	uint64_t line = cursor_uleb(c, "a location"), discriminator = cursor_uleb(c, "a location");
	if (line <= SAMPLE_LINE_LIMIT && discriminator <= UINT32_MAX)
		return sample_location(line, (uint32_t)discriminator);
	error_at_offset(c->err, c->pos, "location %" PRIu64 ".%" PRIu64 " passes 16 and 32 bits",
	                line, discriminator);
	return 0;
}

uint64_t sample_decode_location(struct cursor *c)
{
	return read_location(c);
}

static inline bool read_index(struct cursor *c, size_t count, const char *what, size_t *index)
{
	size_t start = c->pos;
	uint64_t value = read_number(c, what);
	*index = (size_t)value;
	if (value < count)
		return cursor_ok(c);
	error_at_offset(c->err, start, "%s is %" PRIu64 ", but its table has %zu entries", what,
	                value, count);
	return false;
}

inline const struct sample_name *sample_decode_name(struct sample_decoder *decoder)
{
	size_t index;
	return read_index(&decoder->c, decoder->num_names, "a name's index", &index)
	               ? decoder->names[index]
	               : NULL;
}

// The contexts of LLVM 13 are parsed once, however often they are used.
static bool read_named_context(struct sample_decoder *decoder, struct sample_root *root)
{
	struct sample_profile *profile = decoder->profile;
	size_t index;
	if (!read_index(&decoder->c, decoder->num_names, "a name's index", &index))
		return false;
	if (!decoder->contexts)
		decoder->contexts =
			ARENA_ZEROED(&profile->arena, struct sample_root, decoder->num_names);
	struct sample_root *context = &decoder->contexts[index];
	const struct sample_name *name = decoder->names[index];
	const char *fault = NULL;
	if (!span_starts_with(name->text, span_of("[")))
		context->function.name = name;
	else if (!context->function.name)
		fault = sample_parse_context(name->text, profile->names, &profile->arena, context);
	*root = *context;
	return !fault || error_at_offset(decoder->c.err, decoder->c.pos, "%s", fault);
}

bool sample_decode_key(struct sample_decoder *decoder, struct sample_root *root)
{
	size_t index;
	if (!decoder->profile->traits.contexts) {
		*root = (struct sample_root){.function.name = sample_decode_name(decoder)};
		return root->function.name != NULL;
	}
	if (decoder->contexts_are_names)
		return read_named_context(decoder, root);
	if (!read_index(&decoder->c, decoder->num_contexts, "a context's index", &index))
		return false;
	*root = decoder->contexts[index];
	return true;
}

void sample_decode_summary(struct sample_decoder *decoder)
{
	static const char what[] = "the summary";
	struct cursor *c = &decoder->c;
	struct sample_summary *summary = &decoder->profile->summary;
	summary->total = cursor_uleb(c, what);
	summary->max_count = cursor_uleb(c, what);
	summary->max_head = cursor_uleb(c, what);
	summary->num_counts = cursor_uleb(c, what);
	summary->num_functions = cursor_uleb(c, what);
	summary->num_rows = read_length(c, what);
	summary->rows =
		ARENA_ARRAY(&decoder->profile->arena, struct summary_row, summary->num_rows);
	for (size_t i = 0; i < summary->num_rows && cursor_ok(c); i++) {
		summary->rows[i].cutoff = cursor_uleb(c, what);
		summary->rows[i].min_count = cursor_uleb(c, what);
		summary->rows[i].num_counts = cursor_uleb(c, what);
	}
}

void sample_decode_names(struct sample_decoder *decoder, enum sample_name_form form)
{
	static const char what[] = "the name table";
	struct cursor *c = &decoder->c;
	struct sample_profile *profile = decoder->profile;
	bool hashed = form != NAMES_AS_TEXT;
	if (decoder->names && hashed != profile->traits.hashed)
		error_at_offset(c->err, c->pos, "one name table is hashed and another is not");
	profile->traits.hashed = hashed;
	decoder->num_names = read_length(c, what);
	decoder->names =
		ARENA_ARRAY(&profile->arena, const struct sample_name *, decoder->num_names);
	if (decoder->contexts_are_names)
		decoder->contexts = NULL;
	for (size_t i = 0; i < decoder->num_names && cursor_ok(c); i++) {
		if (hashed)
			decoder->names[i] = sample_names_intern_hash(
				profile->names,
				form == NAMES_AS_U64 ? cursor_u64(c, what) : cursor_uleb(c, what));
		else
			decoder->names[i] =
				sample_names_intern(profile->names, cursor_string(c, what));
	}
}

static inline void read_named_counts(struct sample_decoder *decoder, struct sample_builder *builder,
                                     uint64_t location, enum sample_role role)
{
	static const char what[] = "the targets of a call";
	size_t count = read_length(&decoder->c, what), start = builder->counts.count;
	for (size_t i = 0; i < count; i++) {
		const struct sample_name *name = sample_decode_name(decoder);
		if (!name)
			return;
		sample_builder_count(builder, location, role, name, read_number(&decoder->c, what));
	}
	if (count > 1)
		sample_sort_counts(builder->counts.items + start, count);
}

// Most lines have a one-byte offset, a short discriminator and count, and no call targets, and so
// fit one word. This reads up to `most` such lines, and returns how many it read.
static inline size_t read_plain_lines(struct cursor *c, size_t most, struct sample_count *counts)
{
	size_t done = 0, at = c->pos;
	for (size_t end = c->size; done < most && end - at >= 8; done++) {
		uint64_t word = load_u64(c->data + at, HOST_IS_BIG_ENDIAN);
		size_t is_wide = word >> 15 & 1, size;
		uint32_t discriminator = (word >> 8 & 0x7f) | (word >> 9 & 0x3f80 & -is_wide);
		uint64_t rest = word >> (16 + 8 * is_wide);
		uint32_t value = short_uleb((uint32_t)rest, &size);
		if (word & 0x80 || word >> 23 & is_wide || !size || (uint8_t)(rest >> 8 * size))
			break;
		counts[done] = (struct sample_count){
			sample_place(sample_location(word & 0x7f, discriminator), SAMPLE_LINE),
			value};
		at += 3 + is_wide + size;
	}
	c->pos = at;
	return done;
}

static inline void read_lines(struct sample_decoder *decoder, struct sample_builder *builder)
{
	static const char what[] = "a function";
	struct cursor *c = &decoder->c;
	sample_count_list *counts = &builder->counts;
	for (size_t left = read_length(c, what); left && cursor_ok(c); left--) {
		vector_reserve(counts, counts->count + left);
		size_t plain = read_plain_lines(c, left, counts->items + counts->count);
		counts->count += plain;
		left -= plain;
		if (!left)
			return;
		uint64_t location = read_location(c);
		sample_builder_count(builder, location, SAMPLE_LINE, NULL, read_number(c, what));
		read_named_counts(decoder, builder, location, SAMPLE_TARGET);
	}
}

static bool read_body(struct sample_decoder *decoder, struct sample_builder *builder,
                      const struct sample_name *name, uint64_t location, size_t depth)
{
	static const char what[] = "a function";
	struct cursor *c = &decoder->c;
	if (depth > SAMPLE_DEPTH_LIMIT)
		return error_at_offset(c->err, c->pos, SAMPLE_TOO_DEEP, SAMPLE_DEPTH_LIMIT);
	struct sample_list_start start =
		sample_builder_open(builder, name, location, read_number(c, what));
	read_lines(decoder, builder);
	for (size_t left = read_length(c, what); left; left--) {
		uint64_t call = read_location(c);
		const struct sample_name *callee = sample_decode_name(decoder);
		if (!callee || !read_body(decoder, builder, callee, call, depth + 1))
			return false;
	}
	for (size_t left = decoder->has_vtables ? read_length(c, what) : 0; left && cursor_ok(c);
	     left--)
		read_named_counts(decoder, builder, read_location(c), SAMPLE_VTABLE);
	sample_builder_close(builder, start);
	return cursor_ok(c);
}

static void read_functions(struct sample_decoder *decoder, struct sample_profile *into)
{
	CLEANUP(sample_builder_free)
	struct sample_builder builder = sample_builder_new(&into->arena);
	while (cursor_left(&decoder->c)) {
		struct sample_root root;
		uint64_t head = cursor_uleb(&decoder->c, "a function");
		if (!sample_decode_key(decoder, &root) ||
		    !read_body(decoder, &builder, root.function.name, 0, 0))
			return;
		root.function = sample_builder_take(&builder);
		root.function.head = head;
		*vector_push(&into->roots) = root;
	}
}

struct piece {
	struct sample_decoder decoder;
	struct sample_profile profile;
	struct error err;
};

static void read_piece(void *pieces, size_t index)
{
	struct piece *piece = (struct piece *)pieces + index;
	read_functions(&piece->decoder, &piece->profile);
}

// The first piece starts at a function. So if each ends exactly at its cut, all do, and the result
// is that of reading straight through. If not, nothing is kept.
static bool read_in_pieces(struct sample_decoder *decoder, const sample_cut_list *cuts,
                           struct pool *pool)
{
	size_t count = cuts->count + 1;
	CLEANUP(memory_release) struct piece *pieces = memory_zeroed(count, sizeof *pieces);
	struct cursor rest = decoder->c;
	for (size_t i = 0; i < count; i++) {
		uint64_t end = i < cuts->count ? decoder->c.pos + cuts->items[i] : rest.size;
		rest.err = &pieces[i].err;
		pieces[i].profile.arena = sample_tree_arena(decoder->profile->names);
		pieces[i].decoder = *decoder;
		pieces[i].decoder.c = cursor_section(&rest, end - rest.pos, "a function");
	}
	pool_for(pool, count, read_piece, pieces);
	bool ok = true;
	for (size_t i = 0; i < count; i++)
		ok &= !pieces[i].err.code;
	for (size_t i = 0; i < count; i++) {
		if (ok)
			sample_take_roots(decoder->profile, &pieces[i].profile);
		sample_profile_free(&pieces[i].profile);
	}
	return ok;
}

void sample_decode_functions(struct sample_decoder *decoder, const sample_cut_list *cuts,
                             struct pool *pool)
{
	// Contexts that are names are parsed on first use, which threads cannot share.
	bool can_split =
		cuts->count && !(decoder->contexts_are_names && decoder->profile->traits.contexts);
	if (can_split && read_in_pieces(decoder, cuts, pool))
		decoder->c.pos = decoder->c.size;
	else
		read_functions(decoder, decoder->profile);
}

// It is not used, but shows a cut.
static void skip_function_table(struct cursor *c)
{
	static const char what[] = "the function table";
	for (uint64_t left = cursor_uleb(c, what); left && cursor_ok(c); left--) {
		cursor_uleb(c, what);
		cursor_uleb(c, what);
	}
}

bool sample_read_binary(struct span bytes, bool compact, struct sample_file *file,
                        struct error *err)
{
	struct sample_profile *profile = &file->profile;
	struct sample_decoder decoder = {.c = cursor_over(bytes, err), .profile = profile};
	struct cursor *c = &decoder.c;
	file->format.encoding = compact ? SAMPLE_COMPACT : SAMPLE_BINARY;
	file->format.version = sample_decode_start(c);
	sample_decode_summary(&decoder);
	sample_decode_names(&decoder, compact ? NAMES_AS_ULEB : NAMES_AS_TEXT);
	if (compact) {
		uint64_t end = cursor_u64(c, "the offset of the function table");
		struct cursor functions = cursor_section(c, end - c->pos, "the functions");
		skip_function_table(c);
		*c = functions;
	}
	read_functions(&decoder, profile);
	// Nothing else marks the end of a raw file, which could be cut between two functions.
	if (!compact && profile->roots.count < profile->summary.num_functions)
		error_at_offset(err, c->pos, "truncated after %zu of %" PRIu64 " functions",
		                profile->roots.count, profile->summary.num_functions);
	if (!cursor_ok(c))
		return false;
	sample_combine_roots(&(struct sample_adder){&profile->arena, SAMPLE_SAME_RUN},
	                     &profile->roots);
	file->facts = (struct profile_facts){.format = compact ? "compact" : "binary",

	                                     .producers = compact ? "LLVM 16 and older" : NULL};
	return true;
}
