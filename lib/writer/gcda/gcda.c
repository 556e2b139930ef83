#include "writer/gcda/gcda.h"

#include "format/encoding.h"
#include "format/gcda/gcda.h"

struct writer {
	struct buffer *out;
	const struct gcda_layout *layout;
	const struct gcda_file *file;
	struct error *err;
};

// Gives the place of the body, for end_record.
static size_t begin_record(struct writer *w, uint32_t tag)
{
	buffer_put_u32(w->out, tag);
	buffer_put_u32(w->out, 0);
	return w->out->size;
}

static void end_record(struct writer *w, size_t body)
{
	size_t length = (w->out->size - body) / gcda_length_unit(w->layout);
	if (length > INT32_MAX)
		error_set(w->err, ERROR_UNSUPPORTED, "a record has outgrown the format's limit");
	store_u32(w->out->data + body - 4, (uint32_t)length,
	          w->out->big_endian != HOST_IS_BIG_ENDIAN);
}

// The low word comes first in either byte order.
static void put_counter(struct buffer *out, int64_t value)
{
	buffer_put_u32(out, (uint32_t)value);
	buffer_put_u32(out, (uint32_t)((uint64_t)value >> 32));
}

static void put_histogram(struct buffer *out, const struct gcda_program *program)
{
	uint32_t mask[GCDA_BUCKET_MASK_WORDS] = {0};
	for (size_t i = 0; i < program->num_buckets; i++)
		mask[program->buckets[i].index / 32] |= UINT32_C(1)
		                                        << program->buckets[i].index % 32;
	for (size_t i = 0; i < GCDA_BUCKET_MASK_WORDS; i++)
		buffer_put_u32(out, mask[i]);
	for (size_t i = 0; i < program->num_buckets; i++) {
		buffer_put_u32(out, program->buckets[i].counters);
		put_counter(out, program->buckets[i].min);
		put_counter(out, program->buckets[i].sum);
	}
}

static void put_program(struct writer *w, const struct gcda_program *program)
{
	size_t body = begin_record(w, program->of_object ? GCDA_TAG_OBJECT_SUMMARY
	                                                 : GCDA_TAG_PROGRAM_SUMMARY);
	if (program->extent == GCDA_NO_FIELDS)
		return;
	buffer_put_u32(w->out, program->checksum);
	buffer_put_u32(w->out, program->counters);
	buffer_put_u32(w->out, program->runs);
	if (program->extent >= GCDA_WITH_SUMS) {
		put_counter(w->out, program->sum_all);
		put_counter(w->out, program->run_max);
		put_counter(w->out, program->sum_max);
	}
	if (program->extent >= GCDA_WITH_HISTOGRAM)
		put_histogram(w->out, program);
	end_record(w, body);
}

static void put_summaries(struct writer *w)
{
	for (size_t i = 0; i < w->file->num_programs; i++)
		put_program(w, &w->file->programs[i]);
	if (!w->layout->has_object_summary)
		return;
	size_t body = begin_record(w, GCDA_TAG_OBJECT_SUMMARY);
	buffer_put_u32(w->out, w->file->runs);
	buffer_put_u32(w->out, w->file->sum_max);
	end_record(w, body);
}

static bool can_omit(const struct writer *w, const struct gcda_kind *kind,
                     const struct gcda_counters *counters)
{
	if (!counters->values)
		return true;
	if (!w->layout->omits_zeros || w->file->from_clang || kind->rule == GCDA_LISTED_TOPN)
		return false;
	for (size_t i = 0; i < counters->count; i++)
		if (counters->values[i])
			return false;
	return true;
}

static void put_counters(struct writer *w, const struct gcda_kind *kind,
                         const struct gcda_counters *counters)
{
	uint32_t tag = GCDA_TAG_FIRST_COUNTERS + kind->number * GCDA_TAG_COUNTERS_STEP;
	if (can_omit(w, kind, counters)) {
		buffer_put_u32(w->out, tag);
		buffer_put_u32(w->out,
		               -((uint32_t)counters->count * (8 / gcda_length_unit(w->layout))));
		return;
	}
	size_t body = begin_record(w, tag);
	if (!HOST_IS_BIG_ENDIAN && !w->out->big_endian)
		buffer_put(w->out, counters->values, counters->count * sizeof(int64_t));
	else
		for (size_t i = 0; i < counters->count; i++)
			put_counter(w->out, counters->values[i]);
	end_record(w, body);
}

static void put_function(struct writer *w, const struct gcda_function *function)
{
	size_t body = begin_record(w, GCDA_TAG_FUNCTION);
	if (!function->counters)
		return;
	buffer_put_u32(w->out, function->ident);
	buffer_put_u32(w->out, function->line_checksum);
	if (!w->layout->lacks_cfg_checksum)
		buffer_put_u32(w->out, function->cfg_checksum);
	if (function->name.size) {
		buffer_put_u32(w->out, (uint32_t)(function->name.size / 4 + 1));
		buffer_put_span(w->out, function->name);
		buffer_put_repeated(w->out, 0, 4 - function->name.size % 4);
	}
	end_record(w, body);
	for (size_t k = 0; k < w->file->num_kinds; k++)
		put_counters(w, w->file->kinds[k], &function->counters[k]);
}

static void put_functions_and_unknown(struct writer *w)
{
	const struct gcda_file *file = w->file;
	size_t written = 0;
	for (size_t i = 0; i < file->num_unknown; i++) {
		while (written < file->unknown[i].functions_before)
			put_function(w, &file->functions[written++]);
		size_t body = begin_record(w, file->unknown[i].tag);
		buffer_put_span(w->out, file->unknown[i].body);
		end_record(w, body);
	}
	while (written < file->num_functions)
		put_function(w, &file->functions[written++]);
}

bool gcda_write(const struct gcda_file *file, struct buffer *out, struct error *err)
{
	struct writer w = {out, gcda_file_layout(file), file, err};
	if (!w.layout)
		return true;
	out->big_endian = file->big_endian;
	buffer_put_u32(out, MAGIC_GCDA);
	buffer_put_u32(out, file->version);
	buffer_put_u32(out, file->stamp);
	if (w.layout->has_checksum)
		buffer_put_u32(out, file->checksum);
	// Clang's runtime merges into an old file by position, so its order must be kept.
	bool ends_with_summaries = file->from_clang || w.layout->ends_with_summaries;
	if (!ends_with_summaries)
		put_summaries(&w);
	put_functions_and_unknown(&w);
	if (ends_with_summaries)
		put_summaries(&w);
	buffer_put_repeated(out, 0, file->from_clang ? 8 : 4);
	return !err->code;
}
