#include "algo/sort.h"
#include "format/encoding.h"
#include "io/compress.h"
#include "reader/sample/internal.h"
#include <inttypes.h>

#define PIECE_SIZE (128 * KIB)

// A metadata section waits until all functions are known, with the tables of its time.
struct metadata {
	struct sample_decoder decoder;
	struct sample_section section;
};

struct reader {
	struct span bytes;
	struct sample_file *file;
	struct pool *pool;
	struct sample_decoder decoder;
	sample_cut_list cuts; // For the next function section.
	VECTOR(struct metadata) metadata;
	bool callees_have_metadata;
	struct table index;
	struct inflater inflater;
	struct arena scratch;
};

static void reader_free(struct reader *reader)
{
	vector_free(&reader->metadata);
	vector_free(&reader->cuts);
	table_free(&reader->index);
	inflater_free(&reader->inflater);
	arena_free(&reader->scratch);
}

bool sample_read_section_table(struct span bytes, sample_section_list *sections, struct error *err)
{
	static const char what[] = "the section table";
	enum encoding encoding = detect_encoding(bytes);
	if (encoding != ENCODING_SAMPLE_EXTENSIBLE)
		return detect_kind(encoding) == KIND_SAMPLE ||
		       detect_refuse(bytes, KIND_SAMPLE, err);
	struct cursor c = cursor_over(bytes, err);
	sample_decode_start(&c);
	uint64_t count = cursor_u64(&c, what);
	struct cursor table = c;
	cursor_take(&c, count, SECTION_ENTRY_SIZE, what);
	for (uint64_t i = 0; i < count && cursor_ok(&c); i++) {
		struct sample_section *section = vector_push(sections);
		section->type = cursor_u64(&table, what);
		section->flags = cursor_u64(&table, what);
		section->offset = cursor_u64(&table, what);
		section->size = cursor_u64(&table, what);
	}
	return cursor_ok(&c);
}

// Sections that overlap could make a small file cost any amount of work.
static bool check_extents(const sample_section_list *sections, struct cursor c)
{
	uint64_t claimed = 0;
	for (size_t i = 0; i < sections->count; i++) {
		const struct sample_section *section = &sections->items[i];
		if (section->size && (!cursor_seek(&c, section->offset, "a section") ||
		                      !cursor_take(&c, section->size, 1, "a section")))
			return false;
		claimed += section->size;
		if (claimed > c.size)
			return error_at_offset(c.err, section->offset, "the sections overlap");
	}
	return true;
}

// A newer release changes a section's layout by a flag, so one that is unknown cannot be ignored.
static bool check_flags(const struct sample_section *section, struct error *err)
{
	uint64_t unknown = section->flags;
	for (const struct sample_section_flag *row = sample_section_flags; row->flag; row++)
		if (sample_section_has(section, row))
			unknown &= ~row->flag;
	return !unknown || error_set(err, ERROR_UNSUPPORTED,
	                             "the section of type %" PRIu64
	                             " has the unknown flag bit %d; is it from a newer LLVM?",
	                             section->type, __builtin_ctzll(unknown));
}

static bool open_section(struct reader *reader, const struct sample_section *section,
                         struct cursor *c)
{
	static const char what[] = "a compressed section";
	*c = cursor_over(reader->bytes, c->err);
	cursor_seek(c, section->offset, "a section");
	*c = cursor_section(c, section->size, "a section");
	if (!(section->flags & SECTION_COMPRESSED))
		return cursor_ok(c);
	uint64_t plain_size = cursor_uleb(c, what);
	struct span packed = cursor_span(c, cursor_uleb(c, what), what);
	if (!cursor_ok(c))
		return false;
	if (!compress_size_is_plausible(packed.size, plain_size))
		return error_at_offset(c->err, section->offset,
		                       "a section of %zu bytes cannot inflate to %" PRIu64,
		                       packed.size, plain_size);
	char *plain = arena_alloc(&reader->scratch, (size_t)plain_size, 1);
	if (!inflater_run(&reader->inflater, packed, plain, (size_t)plain_size))
		return error_at_offset(c->err, section->offset,
		                       "a section's zlib stream is damaged");
	*c = cursor_over((struct span){plain, (size_t)plain_size}, c->err);
	return true;
}

static bool close_section(const struct sample_section *section, struct cursor *c)
{
	if (cursor_left(c))
		error_at_offset(c->err, c->pos,
		                "%zu bytes are left over in a section of type %" PRIu64,
		                cursor_left(c), section->type);
	// An offset in the inflated bytes would mislead.
	if (!cursor_ok(c) && section->flags & SECTION_COMPRESSED)
		c->err->position = section->offset;
	return cursor_ok(c);
}

static void read_summary(struct sample_decoder *decoder, uint64_t flags)
{
	struct sample_traits *traits = &decoder->profile->traits;
	traits->contexts |= (flags & SUMMARY_CONTEXTS) != 0;
	traits->preinlined |= (flags & SUMMARY_PREINLINED) != 0;
	traits->flow_sensitive |= (flags & SUMMARY_FLOW_SENSITIVE) != 0;
	traits->parts |= flags & SUMMARY_FLOW_SENSITIVE ? PART_FLOW_SENSITIVE_MARK : 0;
	traits->parts |= flags & SUMMARY_PARTIAL ? PART_PARTIAL_MARK : 0;
	traits->parts |= flags & SUMMARY_VTABLES ? PART_VTABLE_COUNTS : 0;
	decoder->has_vtables |= (flags & SUMMARY_VTABLES) != 0;
	sample_decode_summary(decoder);
}

static void read_names(struct sample_decoder *decoder, uint64_t flags)
{
	if (flags & NAMES_UNIQUE_SUFFIX)
		decoder->profile->traits.parts |= PART_UNIQUE_SUFFIX_MARK;
	if (flags & NAMES_FIXED_WIDTH)
		sample_decode_names(decoder, NAMES_AS_U64);
	else
		sample_decode_names(decoder, flags & NAMES_HASHED ? NAMES_AS_ULEB : NAMES_AS_TEXT);
}

static void read_symbols(struct sample_decoder *decoder)
{
	struct sample_profile *profile = decoder->profile;
	while (cursor_left(&decoder->c) && cursor_ok(&decoder->c))
		*vector_push(&profile->symbols) = sample_names_intern(
			profile->names, cursor_string(&decoder->c, "the symbol list"));
}

static void read_contexts(struct sample_decoder *decoder)
{
	static const char what[] = "the context table";
	struct cursor *c = &decoder->c;
	struct arena *arena = &decoder->profile->arena;
	decoder->num_contexts = sample_decode_length(c, what);
	decoder->contexts = ARENA_ARRAY(arena, struct sample_root, decoder->num_contexts);
	for (size_t i = 0; i < decoder->num_contexts; i++) {
		size_t length = sample_decode_length(c, what);
		if (!length || length - 1 > SAMPLE_DEPTH_LIMIT) {
			error_at_offset(c->err, c->pos,
			                "a context is empty, or passes the limit of %d callers",
			                SAMPLE_DEPTH_LIMIT);
			return;
		}
		struct sample_frame *frames = ARENA_ARRAY(arena, struct sample_frame, length);
		for (size_t k = 0; k < length; k++) {
			frames[k].name = sample_decode_name(decoder);
			frames[k].location = sample_decode_location(c);
		}
		decoder->contexts[i] =
			(struct sample_root){{frames[length - 1].name}, frames, length - 1};
	}
}

// The offset table is for compilers. Here it only suggests where to cut the functions into pieces,
// so damage to it is no error.
static void choose_cuts(struct reader *reader, const struct sample_section *section)
{
	static const char what[] = "the offset table";
	struct cursor c = {.err = &(struct error){0}};
	reader->cuts.count = 0;
	if (!open_section(reader, section, &c))
		return;
	CLEANUP(vector_free) VECTOR(struct sort_item) offsets = {0};
	for (size_t left = sample_decode_length(&c, what); left; left--) {
		cursor_uleb(&c, what);
		*vector_push(&offsets) = (struct sort_item){cursor_uleb(&c, what)};
	}
	sort_by_key(offsets.items, offsets.count);
	uint64_t start = 0;
	for (size_t i = 0; i < offsets.count; i++)
		if (offsets.items[i].key - start > PIECE_SIZE)
			*vector_push(&reader->cuts) = start = offsets.items[i].key;
}

static bool read_section(struct reader *reader, const struct sample_section *section)
{
	struct sample_decoder *decoder = &reader->decoder;
	uint64_t type = section->type, flags = section->flags;
	if (type != SECTION_FUNCTIONS && (type < SECTION_SUMMARY || type > SECTION_CONTEXTS)) {
		reader->file->has_unknown_section = true;
		return true;
	}
	if (!check_flags(section, decoder->c.err))
		return false;
	if (type == SECTION_OFFSETS) {
		choose_cuts(reader, section);
		return true;
	}
	if (type == SECTION_METADATA) {
		*vector_push(&reader->metadata) = (struct metadata){*decoder, *section};
		return true;
	}
	if (!open_section(reader, section, &decoder->c))
		return false;
	if (type == SECTION_SUMMARY)
		read_summary(decoder, flags);
	else if (type == SECTION_NAMES)
		read_names(decoder, flags);
	else if (type == SECTION_SYMBOLS)
		read_symbols(decoder);
	else if (type == SECTION_CONTEXTS)
		read_contexts(decoder);
	else
		sample_decode_functions(decoder, &reader->cuts, reader->pool);
	return close_section(section, &decoder->c);
}

// function is NULL if the file has no counts for it.
static bool read_tree_metadata(const struct reader *reader, struct metadata *metadata,
                               struct sample_function *function, size_t depth)
{
	static const char what[] = "a function's metadata";
	struct cursor *c = &metadata->decoder.c;
	struct sample_function absent = {0};
	function = function ? function : &absent;
	if (depth > SAMPLE_DEPTH_LIMIT)
		return error_at_offset(c->err, c->pos, SAMPLE_TOO_DEEP, SAMPLE_DEPTH_LIMIT);
	if (metadata->section.flags & METADATA_CHECKSUMS)
		function->checksum = cursor_uleb(c, what);
	if (metadata->section.flags & METADATA_ATTRIBUTES) {
		uint64_t attributes = cursor_uleb(c, what);
		if (attributes > UINT32_MAX)
			return error_at_offset(c->err, c->pos,
			                       "a function's attributes pass 32 bits");
		function->attributes = (uint32_t)attributes;
	}
	reader->file->profile.traits.parts |= sample_metadata_parts(function, depth > 0);
	for (size_t left = reader->callees_have_metadata ? sample_decode_length(c, what) : 0; left;
	     left--) {
		uint64_t location = sample_decode_location(c);
		const struct sample_name *name = sample_decode_name(&metadata->decoder);
		if (!name ||
		    !read_tree_metadata(reader, metadata,
		                        sample_find_callee(function, location, name), depth + 1))
			return false;
	}
	return cursor_ok(c);
}

static bool read_metadata(struct reader *reader, struct metadata *metadata)
{
	struct sample_decoder *decoder = &metadata->decoder;
	struct sample_root *roots = decoder->profile->roots.items, key;
	decoder->profile->traits.probes |= (metadata->section.flags & METADATA_CHECKSUMS) != 0;
	if (!open_section(reader, &metadata->section, &decoder->c))
		return false;
	while (cursor_left(&decoder->c) && sample_decode_key(decoder, &key)) {
		uint32_t at = sample_index_find(&reader->index, roots, &key);
		read_tree_metadata(reader, metadata,
		                   at == TABLE_ABSENT ? NULL : &roots[at].function, 0);
	}
	return close_section(&metadata->section, &decoder->c);
}

static size_t count_of_type(const sample_section_list *sections, enum sample_section_type type)
{
	size_t count = 0;
	for (size_t i = 0; i < sections->count; i++)
		count += sections->items[i].type == type;
	return count;
}

// Tells the layouts apart by the sections that they list, which they do even for empty ones.
static struct sample_format format_of(const sample_section_list *sections, struct cursor header)
{
	struct sample_format format = {SAMPLE_EXTENSIBLE, sample_decode_start(&header)};
	format.compressed = sections->items[0].flags & SECTION_COMPRESSED;
	format.split = count_of_type(sections, SECTION_FUNCTIONS) > 1;
	if (!format.split && !count_of_type(sections, SECTION_CONTEXTS))
		format.llvm = count_of_type(sections, SECTION_METADATA) ? 13 : 11;
	return format;
}

bool sample_read_extensible(struct span bytes, struct pool *pool, struct sample_file *file,
                            struct error *err)
{
	struct sample_profile *profile = &file->profile;
	CLEANUP(vector_free) sample_section_list sections = {0};
	CLEANUP(reader_free)
	struct reader reader = {bytes, file, pool, {cursor_over(bytes, err), profile}};
	if (!sample_read_section_table(bytes, &sections, err) ||
	    !check_extents(&sections, reader.decoder.c))
		return false;
	if (!count_of_type(&sections, SECTION_FUNCTIONS))
		return error_set(err, ERROR_MALFORMED,
		                 "the section table lists no function section");
	file->format = format_of(&sections, reader.decoder.c);
	bool is_old = file->format.llvm != 0;
	reader.decoder.contexts_are_names = is_old;
	for (size_t i = 0; i < sections.count; i++)
		if (sections.items[i].size && !read_section(&reader, &sections.items[i]))
			return false;
	sample_combine_roots(&(struct sample_adder){&profile->arena, SAMPLE_SAME_RUN},
	                     &profile->roots);
	reader.callees_have_metadata = !is_old && !profile->traits.contexts;
	if (reader.metadata.count)
		sample_index_build(&reader.index, &profile->roots);
	for (size_t i = 0; i < reader.metadata.count; i++)
		if (!read_metadata(&reader, &reader.metadata.items[i]))
			return false;
	file->facts =
		(struct profile_facts){.format = "extbinary",

	                               .producers = is_old ? "LLVM 10 to 13" : "LLVM 14 and newer"};
	return true;
}
