#include "algo/span_set.h"
#include "format/encoding.h"
#include "writer/sample/internal.h"
#include <inttypes.h>

struct encoder {
	const struct sample_writer *writer;
	const struct afdo_layout *layout;
	struct buffer body; // Of the section being written.
	struct span_set source_files;
	sample_count_list scratch;
	struct error *err;
};

static void end_section(struct encoder *encoder, uint32_t tag, struct output *out)
{
	buffer_put_u32(&out->pending, tag);
	buffer_put_u32(&out->pending, (uint32_t)divide_up(encoder->body.size, 4));
	output_write(out, buffer_span(&encoder->body));
	encoder->body.size = 0;
}

static void put_summary(const struct sample_summary *summary, struct buffer *out)
{
	const uint64_t figures[] = {summary->total,      summary->max_count,     summary->max_head,
	                            summary->num_counts, summary->num_functions, summary->num_rows};
	buffer_put_u32(out, AFDO_TAG_SUMMARY);
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		buffer_put_u64(out, figures[i]);
	for (size_t i = 0; i < summary->num_rows; i++) {
		buffer_put_u32(out, (uint32_t)summary->rows[i].cutoff);
		buffer_put_u64(out, summary->rows[i].min_count);
		buffer_put_u64(out, summary->rows[i].num_counts);
	}
}

static void put_string(struct encoder *encoder, struct span text)
{
	size_t unit = encoder->layout->pads_strings ? 4 : 1, length = text.size / unit + 1;
	buffer_put_u32(&encoder->body, (uint32_t)length);
	buffer_put_span(&encoder->body, text);
	buffer_put_repeated(&encoder->body, '\0', length * unit - text.size);
}

static uint32_t source_file_index(struct encoder *encoder, const struct sample_name *name)
{
	return name->file ? span_set_intern(&encoder->source_files, name->file->text, NULL)
	                  : AFDO_NO_FILE;
}

static void put_source_files(struct encoder *encoder)
{
	const sample_name_list *names = &encoder->writer->names;
	const span_list *files = &encoder->source_files.list;
	for (size_t i = 0; i < names->count; i++)
		source_file_index(encoder, names->items[i]);
	buffer_put_u32(&encoder->body, (uint32_t)files->count);
	for (size_t i = 0; i < files->count; i++)
		put_string(encoder, files->items[i]);
}

static void put_name(struct encoder *encoder, const struct sample_name *name)
{
	put_string(encoder, name->text);
	if (encoder->layout->has_details)
		buffer_put_u32(&encoder->body, source_file_index(encoder, name));
}

// GCC takes index 0 for "no name", so an empty name holds that place.
static void put_names(struct encoder *encoder)
{
	const sample_name_list *names = &encoder->writer->names;
	if (encoder->layout->has_details)
		put_source_files(encoder);
	buffer_put_u32(&encoder->body, (uint32_t)names->count + 1);
	put_name(encoder, &(struct sample_name){span_of("")});
	for (size_t i = 0; i < names->count; i++)
		put_name(encoder, names->items[i]);
}

static uint32_t index_of(const struct encoder *encoder, const struct sample_name *name)
{
	return sample_writer_position(encoder->writer, name) + 1;
}

static void put_location(struct encoder *encoder, const struct sample_function *function,
                         uint64_t location)
{
	uint32_t discriminator = sample_discriminator_of(location);
	if (discriminator > UINT16_MAX)
		error_set(encoder->err, ERROR_UNSUPPORTED,
		          "%.*s: discriminator %" PRIu32
		          " does not fit the 16 bits of GCC's format",
		          SPAN_ARG(function->name->text), discriminator);
	buffer_put_u32(&encoder->body, sample_line_of(location) << 16 | discriminator);
}

static void put_instance(struct encoder *encoder, const struct sample_function *function)
{
	struct buffer *out = &encoder->body;
	struct sample_site site;
	buffer_put_u32(out, index_of(encoder, function->name));
	buffer_put_u32(out, (uint32_t)sample_num_lines(function));
	buffer_put_u32(out, function->num_callees);
	for (size_t at = 0; sample_next_site(function, &at, &site);) {
		if (!site.line)
			continue;
		put_location(encoder, function, site.location);
		buffer_put_u32(out, (uint32_t)site.num_targets);
		buffer_put_u64(out, site.line->value);
		const struct sample_count *targets = sample_rank_targets(&site, &encoder->scratch);
		for (size_t i = 0; i < site.num_targets; i++) {
			buffer_put_u32(out, AFDO_CALL_TARGET);
			buffer_put_u64(out, index_of(encoder, targets[i].name));
			buffer_put_u64(out, targets[i].value);
		}
	}
	uint64_t total = sample_tally_lines(function, 0).sum;
	for (size_t i = 0; i < function->num_callees; i++) {
		put_location(encoder, function, function->callees[i].location);
		put_instance(encoder, &function->callees[i]);
		total += function->callees[i].total;
	}
	if (total != function->total) // The format stores none, and its readers take that sum.
		context_lose_quietly(encoder->writer->context, PART_NEW_DATA);
}

static void put_functions(struct encoder *encoder)
{
	const sample_root_list *roots = &encoder->writer->profile->roots;
	buffer_put_u32(&encoder->body, (uint32_t)roots->count);
	for (size_t i = 0; i < roots->count; i++) {
		buffer_put_u64(&encoder->body, roots->items[i].function.head);
		if (encoder->layout->has_details)
			buffer_put_u64(&encoder->body, roots->items[i].timestamp);
		put_instance(encoder, &roots->items[i].function);
	}
}

bool sample_write_gcc(const struct sample_writer *writer, struct output *out, struct error *err)
{
	struct encoder encoder = {writer, afdo_layout_or_default(writer->options->afdo_version),
	                          .err = err};
	buffer_put_u32(&out->pending, MAGIC_GCDA);
	buffer_put_u32(&out->pending, encoder.layout->word);
	buffer_put_u32(&out->pending, 0);
	if (encoder.layout->has_details)
		put_summary(&writer->profile->summary, &out->pending);
	put_names(&encoder);
	end_section(&encoder, AFDO_TAG_NAMES, out);
	put_functions(&encoder);
	end_section(&encoder, AFDO_TAG_FUNCTIONS, out);
	buffer_put_u32(&encoder.body, 0);
	end_section(&encoder, AFDO_TAG_MODULES, out);
	buffer_put_repeated(&encoder.body, '\0', AFDO_WORKING_SET_SIZE);
	end_section(&encoder, AFDO_TAG_WORKING_SET, out);
	buffer_free(&encoder.body);
	span_set_free(&encoder.source_files);
	vector_free(&encoder.scratch);
	return !err->code;
}
