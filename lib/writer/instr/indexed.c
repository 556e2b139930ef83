#include "writer/instr/instr.h"

#include "format/encoding.h"
#include "io/compress.h"
#include "model/instr/file.h"
#include "model/instr/summary.h"
#include "writer/instr/internal.h"
#include <inttypes.h>

#define SUMMARY_SIZE (8 * (size_t)(2 + INDEXED_SUMMARY_FIELDS + 3 * SUMMARY_CUTOFFS))
#define RECORDS_PER_SURVEY 16384
#define MOST_SURVEYS 64

// What one thread found in its share of the records. The arrays go by context sensitivity.
struct survey {
	struct instr_summary summaries[2];
	struct histogram histograms[2];
	uint32_t optional_parts;
};

struct surveying {
	const struct instr_profile *profile;
	const struct llvm_release *release;
	struct survey *surveys;
	size_t share;
};

// LLVM 12 to 15 leave each counter of 2^64-1 out of the summary, but not its record.
static void add_without_largest(struct instr_summary *summary, struct histogram *histogram,
                                const struct instr_record *record)
{
	summary->functions++;
	for (size_t i = 0; i < record->num_counters; i++) {
		uint64_t count = record->counters[i];
		if (count == UINT64_MAX)
			continue;
		uint64_t *largest = i ? &summary->largest_other : &summary->largest_first;
		*largest = MAX(*largest, count);
		summary->counters++;
		summary->total += count;
		histogram_add(histogram, count);
	}
}

static void survey_records(void *shared, size_t begin, size_t end)
{
	const struct surveying *surveying = shared;
	struct survey survey = {0};
	for (size_t i = begin; i < end; i++) {
		const struct instr_record *record = &surveying->profile->records[i];
		size_t which = instr_is_context_sensitive(record);
		if (record->extras)
			survey.optional_parts |= instr_optional_parts(record->extras);
		if (surveying->release->skips_largest_count)
			add_without_largest(&survey.summaries[which], &survey.histograms[which],
			                    record);
		else if (!surveying->release->has_pseudo_counts || !instr_has_pseudo_count(record))
			instr_summary_add(&survey.summaries[which], &survey.histograms[which],
			                  record->counters, record->num_counters);
	}
	surveying->surveys[begin / surveying->share] = survey;
}

static void take_survey(const struct instr_profile *profile, const struct llvm_release *release,
                        struct pool *pool, struct survey *total)
{
	size_t share = MAX(divide_up(profile->num_records, MOST_SURVEYS), RECORDS_PER_SURVEY);
	size_t count = divide_up(profile->num_records, share);
	CLEANUP(memory_release) struct survey *surveys = memory_zeroed(count, sizeof *surveys);
	pool_for_ranges(pool, profile->num_records, share, survey_records,
	                &(struct surveying){profile, release, surveys, share});
	for (size_t i = 0; i < count; i++) {
		total->optional_parts |= surveys[i].optional_parts;
		for (size_t which = 0; which < 2; which++) {
			instr_summary_join(&total->summaries[which], &surveys[i].summaries[which]);
			histogram_join(&total->histograms[which], &surveys[i].histograms[which]);
			histogram_free(&surveys[i].histograms[which]);
		}
	}
}

static void put_summary(struct buffer *out, const struct instr_summary *summary,
                        struct histogram *histogram)
{
	const uint64_t words[] = {
		INDEXED_SUMMARY_FIELDS, SUMMARY_CUTOFFS,
		summary->functions,     summary->counters,
		summary->largest_first, MAX(summary->largest_first, summary->largest_other),
		summary->largest_other, summary->total,
	};
	for (size_t i = 0; i < COUNT_OF(words); i++)
		buffer_put_u64(out, words[i]);
	struct summary_row rows[SUMMARY_CUTOFFS];
	histogram_rows(histogram, summary->total, summary_default_cutoffs, SUMMARY_CUTOFFS, rows);
	for (size_t i = 0; i < SUMMARY_CUTOFFS; i++) {
		buffer_put_u64(out, rows[i].cutoff);
		buffer_put_u64(out, rows[i].min_count);
		buffer_put_u64(out, rows[i].num_counts);
	}
}

static void record_losses(uint32_t parts, const struct indexed_options *options,
                          const struct context *context)
{
	const struct {
		enum profile_part part;
		bool is_held;
		const char *name;
	} rows[] = {
		{PART_BITMAPS, options->version->has_bitmaps, "MC/DC bitmaps"},
		{PART_VTABLE_COUNTS, options->release->has_vtable_sites, "vtable sites"},
		{PART_TRACES, options->version->has_traces, "temporal traces"},
		{PART_UNIFORMITY, options->version->packs_bitmaps, "uniform counters"},
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (parts & rows[i].part && !rows[i].is_held)
			context_lose_parts(context, rows[i].part,
			                   "the %s are lost: indexed version %" PRIu32
			                   " has no room for them",
			                   rows[i].name, options->version->number);
	if (parts & PART_VTABLE_NAMES && !options->version->has_vtable_names)
		context_lose_quietly(context, PART_VTABLE_NAMES);
}

static void put_summaries(struct buffer *out, const struct instr_profile *profile,
                          const struct indexed_options *options, const struct context *context)
{
	struct survey survey = {0};
	take_survey(profile, options->release, context->pool, &survey);
	put_summary(out, &survey.summaries[0], &survey.histograms[0]);
	if (profile->flags & INSTR_CONTEXT_SENSITIVE)
		put_summary(out, &survey.summaries[1], &survey.histograms[1]);
	histogram_free(&survey.histograms[0]);
	histogram_free(&survey.histograms[1]);
	record_losses(survey.optional_parts | (profile->num_traces ? PART_TRACES : 0u) |
	                      (profile->num_vtable_names ? PART_VTABLE_NAMES : 0u),
	              options, context);
}

void instr_name_list_write(const struct span *names, size_t count, struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer plain = {0};
	CLEANUP(buffer_free) struct buffer packed = {0};
	for (size_t i = 0; i < count; i++) {
		if (i)
			buffer_put_char(&plain, NAME_LIST_SEPARATOR);
		buffer_put_span(&plain, names[i]);
	}
	size_t start = out->size;
	buffer_put_u64(out, 0);
	if (!plain.size)
		return;
	compress_deflate(buffer_span(&plain), &packed);
	buffer_put_uleb(out, plain.size);
	buffer_put_uleb(out, packed.size);
	buffer_put_span(out, buffer_span(&packed));
	buffer_patch_u64(out, start, out->size - start - 8);
	buffer_put_repeated(out, 0, padding_to_8(out->size - start));
}

static void put_binary_ids(struct buffer *out, const struct instr_profile *profile)
{
	size_t start = out->size;
	buffer_put_u64(out, 0);
	for (size_t i = 0; i < profile->num_binary_ids; i++) {
		buffer_put_u64(out, profile->binary_ids[i].size);
		buffer_put_span(out, profile->binary_ids[i]);
		buffer_put_repeated(out, 0, padding_to_8(profile->binary_ids[i].size));
	}
	buffer_patch_u64(out, start, out->size - start - 8);
}

static void put_traces(struct buffer *out, const struct instr_profile *profile)
{
	buffer_put_u64(out, profile->num_traces);
	buffer_put_u64(out, profile->traces_seen);
	for (size_t i = 0; i < profile->num_traces; i++) {
		const struct instr_trace *trace = &profile->traces[i];
		buffer_put_u64(out, trace->weight);
		buffer_put_u64(out, trace->length);
		for (size_t k = 0; k < trace->length; k++)
			buffer_put_u64(out, trace->name_refs[k]);
	}
}

static uint64_t written_flags(const struct instr_profile *profile,
                              const struct indexed_options *options)
{
	uint64_t flags = profile->flags | (options->put_memprof ? INSTR_MEMPROF : 0);
	if (!options->version->has_traces)
		flags &= ~INSTR_TEMPORAL;
	return options->release->marks_byte_coverage ? flags : flags & ~INSTR_LOOP_ENTRIES;
}

// The header and the sections after the table are built first, since the one locates the other.
static bool put_frame(const struct instr_table *table, const struct indexed_options *options,
                      struct buffer *header, struct buffer *tail, struct error *err)
{
	const struct indexed_version *version = options->version;
	uint64_t flags = written_flags(table->profile, options);
	uint64_t array_at = indexed_header_size(version) +
	                    (flags & INSTR_CONTEXT_SENSITIVE ? 2 : 1) * SUMMARY_SIZE +
	                    table->entries_size;
	array_at += padding_to_8(array_at);
	uint64_t tail_at = array_at + instr_table_array_size(table);
	const uint64_t words[] = {MAGIC_INSTR_INDEXED, version->number | flags, 0, 0, array_at};
	for (size_t i = 0; i < COUNT_OF(words); i++)
		buffer_put_u64(header, words[i]);

	if (version->has_memprof)
		buffer_put_u64(header, options->put_memprof ? tail_at : 0);
	if (options->put_memprof && !options->put_memprof(options->memprof, tail_at, tail, err))
		return false;
	if (version->has_binary_ids) {
		buffer_put_u64(header, tail_at + tail->size);
		put_binary_ids(tail, table->profile);
	}
	uint64_t vtable_names_at = tail_at + tail->size;
	if (version->has_vtable_names)
		instr_name_list_write(table->profile->vtable_names,
		                      table->profile->num_vtable_names, tail);
	if (version->has_traces)
		buffer_put_u64(header, flags & INSTR_TEMPORAL ? tail_at + tail->size : 0);
	if (flags & INSTR_TEMPORAL)
		put_traces(tail, table->profile);
	if (version->has_vtable_names)
		buffer_put_u64(header, vtable_names_at);
	return true;
}

bool instr_indexed_write(const struct instr_profile *profile, const struct indexed_options *options,
                         const struct context *context, struct output *out, struct error *err)
{
	CLEANUP(instr_table_free)
	struct instr_table table = {profile, options->version, options->release, context->pool,
	                            options->with_aliases};
	CLEANUP(buffer_free) struct buffer tail = {0};
	if (!instr_table_plan(&table, err) ||
	    !put_frame(&table, options, &out->pending, &tail, err))
		return false;
	if (profile->flags & ~written_flags(profile, options) & INSTR_LOOP_ENTRIES)
		context_lose_quietly(context, 0);
	put_summaries(&out->pending, profile, options, context);
	instr_table_write(&table, &tail, out);
	output_write(out, buffer_span(&tail));
	return true;
}
