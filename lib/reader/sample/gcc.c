// Producers get the lengths of sections wrong, so none is used.
#include "base/cursor.h"
#include "reader/sample/internal.h"
#include <inttypes.h>

#define NAME_TABLE "the name table"
#define SUMMARY_FIGURES 5
#define SUMMARY_ROW_SIZE 20

struct reader {
	struct cursor c;
	const struct afdo_layout *layout;
	struct sample_file *file;
	sample_name_list names, source_files;
	struct sample_builder builder;
	struct table sampled; // The names of the roots so far whose total is above 0.
};

static void reader_free(struct reader *reader)
{
	vector_free(&reader->names);
	vector_free(&reader->source_files);
	sample_builder_free(&reader->builder);
	table_free(&reader->sampled);
}

static void expect_tag(struct cursor *c, uint32_t tag, const char *what)
{
	if (cursor_u32(c, what) != tag)
		error_at_offset(c->err, c->pos - 4, "expected the tag of %s, %#" PRIx32, what, tag);
}

static void skip_summary(struct cursor *c)
{
	static const char what[] = "the summary";
	expect_tag(c, AFDO_TAG_SUMMARY, what);
	cursor_take(c, SUMMARY_FIGURES, 8, what);
	cursor_take(c, cursor_u64(c, what), SUMMARY_ROW_SIZE, what);
}

static struct span read_string(struct cursor *c, const struct afdo_layout *layout)
{
	uint64_t length = cursor_u32(c, NAME_TABLE);
	struct span text = cursor_span(c, layout->pads_strings ? length * 4 : length, NAME_TABLE);
	span_split(&(struct span){text.data, text.size}, '\0', &text);
	return text;
}

// Whether a name table in that layout starts here, and ends where the functions start.
static bool has_names_as(struct cursor c, const struct afdo_layout *layout)
{
	c.err = &(struct error){0};
	expect_tag(&c, AFDO_TAG_NAMES, NAME_TABLE);
	cursor_u32(&c, NAME_TABLE);
	for (uint32_t left = cursor_u32(&c, NAME_TABLE); left && cursor_ok(&c); left--)
		read_string(&c, layout);
	return cursor_u32(&c, NAME_TABLE) == AFDO_TAG_FUNCTIONS;
}

// AutoFDO 0.19 writes the layout of version 1 under any version number that it is given.
static const struct afdo_layout *true_layout(struct cursor c, const struct afdo_layout *claimed)
{
	const struct afdo_layout *first = afdo_layout_of_version(1);
	return has_names_as(c, first) ? first : claimed;
}

// NULL if the name has none.
static const struct sample_name *read_source_file(struct reader *reader)
{
	uint32_t index = cursor_u32(&reader->c, NAME_TABLE);
	if (index < reader->source_files.count) {
		reader->file->profile.traits.parts |= PART_SOURCE_FILES;
		return reader->source_files.items[index];
	}
	if (index != AFDO_NO_FILE)
		error_at_offset(reader->c.err, reader->c.pos - 4,
		                "a source file's index is %" PRIu32
		                ", but its table has %zu entries",
		                index, reader->source_files.count);
	return NULL;
}

static void read_names(struct reader *reader)
{
	struct cursor *c = &reader->c;
	struct sample_names *names = reader->file->profile.names;
	const struct afdo_layout *layout = reader->layout;
	expect_tag(c, AFDO_TAG_NAMES, NAME_TABLE);
	cursor_u32(c, NAME_TABLE);
	for (uint32_t left = layout->has_details ? cursor_u32(c, NAME_TABLE) : 0;
	     left && cursor_ok(c); left--)
		*vector_push(&reader->source_files) =
			sample_names_intern(names, read_string(c, layout));
	for (uint32_t left = cursor_u32(c, NAME_TABLE); left && cursor_ok(c); left--) {
		struct span text = read_string(c, layout);
		*vector_push(&reader->names) = sample_names_intern_in_file(
			names, text, layout->has_details ? read_source_file(reader) : NULL);
	}
}

static const struct sample_name *name_at(struct reader *reader, uint64_t index)
{
	if (index < reader->names.count)
		return cursor_ok(&reader->c) ? reader->names.items[index] : NULL;
	error_at_offset(reader->c.err, reader->c.pos,
	                "a name's index is %" PRIu64 ", but its table has %zu entries", index,
	                reader->names.count);
	return NULL;
}

static uint64_t read_location(struct cursor *c)
{
	uint32_t place = cursor_u32(c, "a location");
	return sample_location(place >> 16, place & UINT16_MAX);
}

// Gives its count.
static uint64_t read_line(struct reader *reader)
{
	static const char what[] = "a line's counts";
	struct cursor *c = &reader->c;
	uint64_t location = read_location(c);
	uint32_t targets = cursor_u32(c, what);
	uint64_t value = cursor_u64(c, what);
	sample_builder_count(&reader->builder, location, SAMPLE_LINE, NULL, value);
	for (; targets && cursor_ok(c); targets--) {
		if (cursor_u32(c, what) != AFDO_CALL_TARGET)
			error_at_offset(c->err, c->pos - 4,
			                "a histogram is not one of call targets");
		const struct sample_name *name = name_at(reader, cursor_u64(c, what));
		if (name)
			sample_builder_count(&reader->builder, location, SAMPLE_TARGET, name,
			                     cursor_u64(c, what));
	}
	return value;
}

// Totals are not stored: each is the sum of all counts below it.
static uint64_t read_instance(struct reader *reader, uint64_t location, size_t depth)
{
	static const char what[] = "a function";
	struct cursor *c = &reader->c;
	if (depth > SAMPLE_DEPTH_LIMIT)
		return error_at_offset(c->err, c->pos, SAMPLE_TOO_DEEP, SAMPLE_DEPTH_LIMIT);
	struct sample_list_start start = sample_builder_open(
		&reader->builder, name_at(reader, cursor_u32(c, what)), location, 0);
	uint32_t lines = cursor_u32(c, what), callees = cursor_u32(c, what);
	uint64_t total = 0;
	for (; lines && cursor_ok(c); lines--)
		total = saturating_sum(total, read_line(reader));
	for (; callees && cursor_ok(c); callees--)
		total = saturating_sum(total, read_instance(reader, read_location(c), depth + 1));
	if (!cursor_ok(c))
		return 0;
	sample_builder_close(&reader->builder, start);
	return sample_builder_function(&reader->builder, start)->total = total;
}

static void read_functions(struct reader *reader)
{
	static const char what[] = "the functions";
	struct cursor *c = &reader->c;
	expect_tag(c, AFDO_TAG_FUNCTIONS, what);
	cursor_u32(c, what);
	for (uint32_t left = cursor_u32(c, what); left; left--) {
		uint64_t head = cursor_u64(c, what);
		uint64_t timestamp = reader->layout->has_details ? cursor_u64(c, what) : 0;
		if (timestamp)
			reader->file->profile.traits.parts |= PART_SOURCE_FILES;
		read_instance(reader, 0, 0);
		if (!cursor_ok(c))
			return;
		struct sample_function function = sample_builder_take(&reader->builder);
		// An alias repeats the body of the function that it stands for.
		if (table_get(&reader->sampled, function.name->index) != TABLE_ABSENT)
			function = (struct sample_function){.name = function.name};
		else if (function.total)
			table_add(&reader->sampled, function.name->index, 0);
		function.head = head;
		*vector_push(&reader->file->profile.roots) =
			(struct sample_root){function, .timestamp = timestamp};
	}
}

// Nothing in them is used, but they show a cut. GCC does without the working set.
static void skip_last_sections(struct cursor *c)
{
	static const char modules[] = "the modules", working_set[] = "the working set";
	uint32_t tag = cursor_u32(c, modules);
	cursor_u32(c, modules);
	if (cursor_u32(c, modules) || tag != AFDO_TAG_MODULES || !cursor_left(c))
		return;
	if (cursor_u32(c, working_set) == AFDO_TAG_WORKING_SET && cursor_u32(c, working_set))
		cursor_take(c, AFDO_WORKING_SET_SIZE, 1, working_set);
}

bool sample_read_gcc(struct span bytes, struct sample_file *file, struct error *err)
{
	static const char what[] = "the header";
	CLEANUP(reader_free)
	struct reader reader = {.c = cursor_over(bytes, err),
	                        .file = file,
	                        .builder = sample_builder_new(&file->profile.arena)};
	cursor_u32(&reader.c, what);
	uint32_t word = cursor_u32(&reader.c, what);
	cursor_u32(&reader.c, what);
	reader.layout = afdo_layout_of_word(word);
	if (!reader.layout)
		return error_set(err, ERROR_UNSUPPORTED,
		                 "GCC AutoFDO version %#" PRIx32
		                 " is unknown; 1, 2, 3 and 407 are known",
		                 word);
	file->format = (struct sample_format){SAMPLE_GCC, reader.layout->version};
	reader.layout = true_layout(reader.c, reader.layout);
	if (reader.layout->has_details)
		skip_summary(&reader.c);
	read_names(&reader);
	read_functions(&reader);
	skip_last_sections(&reader.c);
	if (err->code)
		return false;
	sample_combine_roots(&reader.builder.adder, &file->profile.roots);
	file->facts = (struct profile_facts){.format = "gcc"};
	return true;
}
