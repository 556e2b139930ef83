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
	uint64_t value = cursor_uleb(c, what);
	*index = (size_t)value;
	if (value < count)
		return cursor_ok(c);
	error_at_offset(c->err, start, "%s is %" PRIu64 ", but its table has %zu entries", what,
	                value, count);
	return false;
}

const struct sample_name *sample_decode_name(struct sample_decoder *decoder)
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
		sample_builder_count(builder, location, role, name, cursor_uleb(&decoder->c, what));
	}
	if (count > 1)
		sample_sort_counts(builder->counts.items + start, count);
}

static bool read_body(struct sample_decoder *decoder, struct sample_builder *builder,
                      struct sample_function *function, size_t depth)
{
	static const char what[] = "a function";
	struct cursor *c = &decoder->c;
	if (depth > SAMPLE_DEPTH_LIMIT)
		return error_at_offset(c->err, c->pos, SAMPLE_TOO_DEEP, SAMPLE_DEPTH_LIMIT);
	struct sample_list_start start = sample_builder_open(builder);
	function->total = cursor_uleb(c, what);
	for (size_t left = read_length(c, what); left && cursor_ok(c); left--) {
		uint64_t location = read_location(c);
		sample_builder_count(builder, location, SAMPLE_LINE, NULL, cursor_uleb(c, what));
		read_named_counts(decoder, builder, location, SAMPLE_TARGET);
	}
	for (size_t left = read_length(c, what); left; left--) {
		struct sample_function callee = {.location = read_location(c)};
		callee.name = sample_decode_name(decoder);
		if (!callee.name || !read_body(decoder, builder, &callee, depth + 1))
			return false;
		*vector_push(&builder->callees) = callee;
	}
	for (size_t left = decoder->has_vtables ? read_length(c, what) : 0; left && cursor_ok(c);
	     left--)
		read_named_counts(decoder, builder, read_location(c), SAMPLE_VTABLE);
	sample_builder_close(builder, start, function);
	return cursor_ok(c);
}

void sample_decode_functions(struct sample_decoder *decoder)
{
	CLEANUP(sample_builder_free)
	struct sample_builder builder = sample_builder_new(&decoder->profile->arena);
	while (cursor_left(&decoder->c)) {
		struct sample_root root;
		uint64_t head = cursor_uleb(&decoder->c, "a function");
		if (!sample_decode_key(decoder, &root) ||
		    !read_body(decoder, &builder, &root.function, 0))
			return;
		root.function.head = head;
		*vector_push(&decoder->profile->roots) = root;
	}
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
	sample_decode_functions(&decoder);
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
