#include "format/encoding.h"
#include "hash/md5.h"
#include "io/compress.h"
#include "writer/sample/internal.h"

// In the order of the section table.
enum part {
	SUMMARY,
	NAMES,
	CONTEXTS,
	OFFSETS,
	FUNCTIONS,
	FLAT_OFFSETS,
	FLAT_FUNCTIONS,
	SYMBOLS,
	METADATA,
	PARTS
};

static const enum sample_section_type types[PARTS] = {
	SECTION_SUMMARY, SECTION_NAMES,     SECTION_CONTEXTS, SECTION_OFFSETS,  SECTION_FUNCTIONS,
	SECTION_OFFSETS, SECTION_FUNCTIONS, SECTION_SYMBOLS,  SECTION_METADATA,
};

// The orders in the file. Each ends with PARTS.
static const enum part default_order[] = {SUMMARY, NAMES,   CONTEXTS, FUNCTIONS,
                                          SYMBOLS, OFFSETS, METADATA, PARTS};
static const enum part split_order[] = {SUMMARY,      NAMES,   FUNCTIONS, OFFSETS, FLAT_FUNCTIONS,
                                        FLAT_OFFSETS, SYMBOLS, METADATA,  PARTS};

struct section {
	bool present;
	uint64_t flags, offset;
	struct buffer content;
};

static void make_summary(const struct sample_writer *writer, struct section *section)
{
	struct sample_traits traits = writer->profile->traits;
	*section = (struct section){true};
	section->flags |= writer->options->partial ? SUMMARY_PARTIAL : 0;
	section->flags |= traits.contexts ? SUMMARY_CONTEXTS : 0;
	section->flags |= traits.flow_sensitive ? SUMMARY_FLOW_SENSITIVE : 0;
	section->flags |=
		traits.preinlined && writer->release->has_context_table ? SUMMARY_PREINLINED : 0;
	section->flags |= writer->vtables ? SUMMARY_VTABLES : 0;
	sample_encode_summary(&writer->profile->summary, &section->content);
}

static void put_hashes(const struct sample_writer *writer, struct section *section)
{
	size_t count = writer->names.count;
	CLEANUP(memory_release) struct span *texts = memory_alloc(count, sizeof *texts);
	CLEANUP(memory_release) uint64_t *hashes = memory_alloc(count, sizeof *hashes);
	for (size_t i = 0; i < count; i++) {
		texts[i] = writer->names.items[i]->text;
		hashes[i] = writer->names.items[i]->hash;
	}
	if (!writer->profile->traits.hashed)
		md5_names(texts, count, hashes);
	bool fixed_width = writer->release->has_metadata;
	section->flags = NAMES_HASHED | (fixed_width ? NAMES_FIXED_WIDTH : 0);
	for (size_t i = 0; i < count; i++)
		(fixed_width ? buffer_put_u64 : buffer_put_uleb)(&section->content, hashes[i]);
}

static bool has_unique_suffix(const sample_name_list *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (span_contains(names->items[i]->text, span_of(SAMPLE_UNIQUE_SUFFIX)))
			return true;
	return false;
}

// Without the mark, clang cuts the suffix off a function's name before it looks for the hash.
static void make_names(const struct sample_writer *writer, struct section *section)
{
	struct sample_traits traits = writer->profile->traits;
	bool hashes = writer->options->hash_names || traits.hashed;
	*section = (struct section){true};
	buffer_put_uleb(&section->content, writer->names.count);
	if (hashes)
		put_hashes(writer, section);
	else
		sample_encode_strings(&writer->names, &section->content);
	bool inherits = writer->options->unique_mark && traits.parts & PART_UNIQUE_SUFFIX_MARK;
	bool looks = !hashes || writer->options->unique_mark ||
	             !writer->release->hashes_lose_unique_mark;
	if (writer->release->has_contexts &&
	    (inherits || (looks && has_unique_suffix(&writer->names))))
		section->flags |= NAMES_UNIQUE_SUFFIX;
}

static void put_frame(const struct sample_writer *writer, struct sample_frame frame,
                      struct buffer *out)
{
	buffer_put_uleb(out, sample_writer_position(writer, frame.name));
	sample_encode_location(frame.location, out);
}

static void make_contexts(const struct sample_writer *writer, struct section *section)
{
	*section = (struct section){true};
	buffer_put_uleb(&section->content, writer->contexts.count);
	for (size_t i = 0; i < writer->contexts.count; i++) {
		const struct sample_root *root = writer->contexts.items[i];
		buffer_put_uleb(&section->content, root->num_callers + 1);
		for (size_t k = 0; k < root->num_callers; k++)
			put_frame(writer, root->callers[k], &section->content);
		put_frame(writer, (struct sample_frame){root->function.name}, &section->content);
	}
}

static void make_functions(const struct sample_writer *writer, enum sample_selection selection,
                           struct section *functions, struct section *table)
{
	const sample_root_list *roots = &writer->profile->roots;
	CLEANUP(memory_release)
	uint64_t *offsets = memory_zeroed(roots->count + 1, sizeof *offsets);
	struct output encoded = {0};
	output_to_memory(&encoded);
	sample_encode_functions(writer, selection, offsets + 1, &encoded);
	uint64_t flags = selection == FLAT_ROOTS ? SECTION_FLAT : 0, count = 0;
	*functions = (struct section){true, flags, .content = encoded.pending};
	for (size_t i = 0; i < roots->count; i++) {
		offsets[i + 1] += offsets[i];
		count += sample_selects(selection, &roots->items[i]);
	}
	bool ordered = writer->context_positions != NULL;
	*table = (struct section){true, flags | (ordered ? OFFSETS_ORDERED : 0)};
	buffer_put_uleb(&table->content, count);
	for (size_t i = 0; i < roots->count; i++) {
		const struct sample_root *root =
			ordered ? writer->contexts.items[i] : &roots->items[i];
		if (!sample_selects(selection, root))
			continue;
		buffer_put_uleb(&table->content, sample_writer_key(writer, root));
		buffer_put_uleb(&table->content, offsets[root - roots->items]);
	}
}

static void put_metadata(const struct sample_writer *writer, const struct sample_function *function,
                         struct section *section)
{
	struct buffer *out = &section->content;
	if (section->flags & METADATA_CHECKSUMS)
		buffer_put_uleb(out, function->checksum);
	if (section->flags & METADATA_ATTRIBUTES)
		buffer_put_uleb(out, function->attributes);
	if (!sample_writes_callee_metadata(writer->profile->traits, writer->release))
		return;
	buffer_put_uleb(out, function->num_callees);
	for (size_t i = 0; i < function->num_callees; i++) {
		sample_encode_location(function->callees[i].location, out);
		buffer_put_uleb(out, sample_writer_position(writer, function->callees[i].name));
		put_metadata(writer, &function->callees[i], section);
	}
}

static void make_metadata(const struct sample_writer *writer, struct section *section)
{
	const struct sample_profile *profile = writer->profile;
	bool attributes = sample_writes_attributes(profile->traits, writer->release);
	*section = (struct section){true, (profile->traits.probes ? METADATA_CHECKSUMS : 0) |
	                                          (attributes ? METADATA_ATTRIBUTES : 0)};
	for (size_t i = 0; section->flags && i < profile->roots.count; i++) {
		buffer_put_uleb(&section->content,
		                sample_writer_key(writer, &profile->roots.items[i]));
		put_metadata(writer, &profile->roots.items[i].function, section);
	}
}

static void compress_section(void *sections, size_t index)
{
	struct section *section = (struct section *)sections + index;
	section->flags |= SECTION_COMPRESSED;
	if (!section->content.size)
		return;
	CLEANUP(buffer_free) struct buffer packed = {0};
	size_t plain_size = section->content.size;
	compress_deflate(buffer_span(&section->content), &packed);
	section->content.size = 0;
	buffer_put_uleb(&section->content, plain_size);
	buffer_put_uleb(&section->content, packed.size);
	buffer_put_span(&section->content, buffer_span(&packed));
}

static void put_file(const struct sample_writer *writer, struct section *sections,
                     const enum part *order, struct output *out)
{
	uint64_t count = 0, start = output_position(out);
	for (size_t i = 0; i < PARTS; i++)
		count += sections[i].present;
	sample_encode_start(writer, MAGIC_SAMPLE_EXTENSIBLE, &out->pending);
	buffer_put_u64(&out->pending, count);
	uint64_t offset = output_position(out) - start + count * SECTION_ENTRY_SIZE;
	for (const enum part *part = order; *part != PARTS; part++) {
		sections[*part].offset = offset;
		offset += sections[*part].content.size;
	}
	for (size_t i = 0; i < PARTS; i++) {
		if (!sections[i].present)
			continue;
		buffer_put_u64(&out->pending, types[i]);
		buffer_put_u64(&out->pending, sections[i].flags);
		buffer_put_u64(&out->pending, sections[i].offset);
		buffer_put_u64(&out->pending, sections[i].content.size);
	}
	for (const enum part *part = order; *part != PARTS; part++) {
		output_write(out, buffer_span(&sections[*part].content));
		buffer_free(&sections[*part].content);
	}
}

void sample_write_extensible(const struct sample_writer *writer, struct output *out)
{
	struct section sections[PARTS] = {0};
	bool split = writer->options->split;
	make_summary(writer, &sections[SUMMARY]);
	make_names(writer, &sections[NAMES]);
	if (!split && writer->release->has_context_table)
		make_contexts(writer, &sections[CONTEXTS]);
	make_functions(writer, split ? ROOTS_WITH_CALLEES : ALL_ROOTS, &sections[FUNCTIONS],
	               &sections[OFFSETS]);
	if (split)
		make_functions(writer, FLAT_ROOTS, &sections[FLAT_FUNCTIONS],
		               &sections[FLAT_OFFSETS]);
	sections[SYMBOLS].present = true;
	sample_encode_strings(&writer->profile->symbols, &sections[SYMBOLS].content);
	if (writer->release->has_metadata)
		make_metadata(writer, &sections[METADATA]);
	if (writer->options->compress)
		pool_for(writer->context->pool, PARTS, compress_section, sections);
	put_file(writer, sections, split ? split_order : default_order, out);
}
