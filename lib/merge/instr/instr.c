#include "merge/instr/instr.h"

#include "algo/span_set.h"
#include "format/instr/instr.h"
#include "merge/instr/internal.h"
#include <inttypes.h>
#include <stdlib.h>

// Clang 22 clears the top bits of its digests, and looks for that only from this version on.
#define VERSION_OF_NARROW_DIGESTS 13

struct instr_sum {
	struct instr_sum_options options;
	const struct context *context;
	struct instr_records records;
	struct trace_reservoir traces;
	struct span_set binary_ids, vtable_names;
	struct arena arena;
	struct instr_profile profile;

	bool marked_front_end, has_front_end_records, warned_of_mix;
	uint32_t wanted_version, text_version, blank_version;
	struct instr_hash_survey survey;
	bool has_old_bitmaps, has_new_bitmaps;
};

struct instr_sum *instr_sum_new(const struct instr_sum_options *options,
                                const struct context *context)
{
	struct instr_sum *sum = memory_zeroed(1, sizeof *sum);
	sum->options = *options;
	sum->context = context;
	instr_records_init(&sum->records, context, instr_rules_for(options->release),
	                   options->renames);
	if (options->plain_path_only)
		instr_records_use_plain_path(&sum->records);
	trace_reservoir_init(&sum->traces, llvm_release_or_default(options->release),
	                     options->trace_capacity, options->longest_trace);
	return sum;
}

void instr_sum_free(struct instr_sum *sum)
{
	if (!sum)
		return;
	instr_records_free(&sum->records);
	trace_reservoir_free(&sum->traces);
	span_set_free(&sum->binary_ids);
	span_set_free(&sum->vtable_names);
	arena_free(&sum->arena);
	free(sum);
}

static void add_to_set(struct span_set *set, const struct span *items, size_t count,
                       struct arena *arena)
{
	for (size_t i = 0; i < count; i++)
		span_set_intern(set, items[i], arena);
}

static bool excludes(uint64_t flags, uint64_t other_flags)
{
	return flags & INSTR_ENTRY_ONLY && other_flags & (INSTR_ENTRY_FIRST | INSTR_LOOP_ENTRIES);
}

static bool accept_flags(struct instr_sum *sum, const struct instr_addend *addend,
                         struct error *err)
{
	const struct instr_file *file = addend->file;
	uint64_t flags = file->profile.flags, so_far = sum->profile.flags;
	if ((so_far || sum->marked_front_end) && sum->marked_front_end != file->marked_front_end)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "%s marked :fe (front-end), but %s not; they cannot be merged",
		                 file->marked_front_end ? "this profile is"
		                                        : "the earlier profiles are",
		                 file->marked_front_end ? "the earlier ones are" : "this one is");
	if (excludes(flags, so_far) || excludes(so_far, flags))
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "function-entry coverage cannot be merged with block counts");
	sum->profile.flags |= flags;
	sum->marked_front_end |= file->marked_front_end;
	sum->has_front_end_records |= !(flags & INSTR_IR) && instr_file_count(file);
	if (sum->has_front_end_records && sum->profile.flags & INSTR_IR && !sum->warned_of_mix) {
		context_warn(sum->context, WARNING_GENERAL, addend->path,
		             "front-end and IR profiles are mixed; the output is marked IR, and a "
		             "compiler will use only that part");
		sum->warned_of_mix = true;
	}
	return true;
}

static void warn_of_losses(const struct instr_sum *sum, const struct instr_addend *addend)
{
	const struct instr_file *file = addend->file;
	for (size_t i = 0; i < file->num_dropped; i++)
		context_warn(sum->context, WARNING_DROPPED_FUNCTION, addend->path,
		             "%.*s: left out, as its counter %" PRIu64
		             " is too large to be true (above 2^56)",
		             SPAN_ARG(file->dropped[i].name), file->dropped[i].counter);
	if (file->lacks_records)
		context_warn(sum->context, WARNING_DROPPED_FUNCTION, addend->path,
		             "its counts are lost, as its function records are in the binary; give "
		             "--debug-info, --binary-file or --correlate");
}

// An indexed file without content, such as a shard that got no input, tells nothing of a compiler.
static void note_version(struct instr_sum *sum, const struct instr_file *file)
{
	uint32_t *version = &sum->wanted_version;
	if (file->encoding == INSTR_TEXT)
		version = &sum->text_version;
	else if (file->encoding == INSTR_INDEXED && !instr_file_count(file) &&
	         !file->profile.flags && !file->memprof_offset)
		version = &sum->blank_version;
	*version = MAX(*version, file->wanted_version);
}

bool instr_sum_accept(struct instr_sum *sum, const struct instr_addend *addend, struct error *err)
{
	const struct instr_file *file = addend->file;
	const struct instr_profile *profile = &file->profile;
	if (file->encoding == INSTR_EMPTY) { // An input with only MemProf data asks for a version.
		sum->wanted_version = MAX(sum->wanted_version, file->wanted_version);
		return true;
	}
	if (!accept_flags(sum, addend, err))
		return false;
	warn_of_losses(sum, addend);
	add_to_set(&sum->binary_ids, profile->binary_ids, profile->num_binary_ids, &sum->arena);
	if (sum->options.keeps_vtable_names)
		add_to_set(&sum->vtable_names, profile->vtable_names, profile->num_vtable_names,
		           &sum->arena);
	trace_reservoir_add(&sum->traces, profile,
	                    file->encoding == INSTR_RAW ? addend->weight : 0);

	note_version(sum, file);
	instr_survey_join(&sum->survey, &file->survey);
	sum->has_old_bitmaps |= file->has_old_bitmaps;
	sum->has_new_bitmaps |= file->has_new_bitmaps;
	return true;
}

void instr_sum_add_records(struct instr_sum *sum, const struct instr_addend *addends, size_t count)
{
	instr_records_add(&sum->records, addends, count);
}

static void publish_set(struct span_set *set, struct span **items, size_t *count)
{
	*items = set->list.items;
	*count = spans_sort_distinct(set->list.items, set->list.count);
}

struct instr_profile *instr_sum_finish(struct instr_sum *sum)
{
	struct instr_profile *profile = &sum->profile;
	instr_records_fold(&sum->records);
	table_free(&sum->records.store.by_key);
	profile->records = sum->records.store.records.items;
	profile->num_records = sum->records.store.records.count;
	publish_set(&sum->binary_ids, &profile->binary_ids, &profile->num_binary_ids);
	publish_set(&sum->vtable_names, &profile->vtable_names, &profile->num_vtable_names);
	profile->traces = sum->traces.traces.items;
	profile->num_traces = sum->traces.traces.count;
	profile->traces_seen = sum->traces.seen;
	return profile;
}

uint32_t instr_sum_wanted_version(const struct instr_sum *sum)
{
	if (!sum->wanted_version)
		return sum->blank_version ? MAX(sum->blank_version, sum->text_version) : 0;
	uint32_t version = MAX(sum->wanted_version, sum->text_version);
	bool from_clang_22 = !sum->survey.has_wide && sum->survey.num_digests >= 2;
	return from_clang_22 ? MAX(version, VERSION_OF_NARROW_DIGESTS) : version;
}

void instr_sum_check_bitmaps(const struct instr_sum *sum, uint32_t number)
{
	const struct indexed_version *version = indexed_version(number);
	if (version->has_bitmaps &&
	    (version->has_vtable_names ? sum->has_old_bitmaps : sum->has_new_bitmaps))
		context_warn(sum->context, WARNING_GENERAL, NULL,
		             "MC/DC bitmaps changed their meaning in LLVM 19, so llvm-cov will "
		             "misread some in version %" PRIu32,
		             number);
}
