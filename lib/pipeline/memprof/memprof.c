#include "pipeline/memprof/memprof.h"

#include "format/encoding.h"
#include "merge/memprof/memprof.h"
#include "reader/memprof/memprof.h"
#include "writer/memprof/memprof.h"
#include <inttypes.h>
#include <time.h>

// The file version of LLVM 17, the oldest compiler that uses a heap profile.
#define INDEXED_VERSION_OF_OLD_USERS 10

bool memprof_merge_init(struct memprof_merge *merge, const struct memprof_options *options,
                        const struct llvm_release *release, const struct context *context,
                        struct error *err)
{
	*merge = (struct memprof_merge){*options, release, context,
	                                memprof_binary_new(&options->binary)};
	if (!options->has_version)
		return true;
	const struct memprof_section_version *version = memprof_section_version(options->version);
	if (!version)
		return error_set(err, ERROR_USAGE, "--memprof-version takes 0 to %d, not %" PRIu64,
		                 MEMPROF_NEWEST_SECTION, options->version);
	if (release &&
	    (release->number < version->first_llvm || release->number > version->last_llvm))
		return error_set(err, ERROR_USAGE,
		                 "LLVM %" PRIu32 " cannot read MemProf version %" PRIu32
		                 ", which is for %s",
		                 release->number, version->number, version->producers);
	return true;
}

void memprof_merge_free(struct memprof_merge *merge)
{
	memprof_binary_free(merge->binary);
	memprof_sum_free(&merge->sum);
}

// YAML is written for the newest compilers.
static const struct memprof_raw_version *origin_of(const struct memprof_file *file)
{
	return memprof_raw_version(file->encoding == MEMPROF_RAW ? file->version
	                                                         : MEMPROF_NEWEST_RAW);
}

static struct profile_facts facts_of(const struct memprof_file *file, struct arena *arena)
{
	bool is_raw = file->encoding == MEMPROF_RAW;
	struct profile_facts facts = {.kind = KIND_MEMPROF,
	                              .format = is_raw ? "raw" : "yaml",
	                              .version = file->version,
	                              .producers = is_raw ? origin_of(file)->producers : NULL,
	                              .functions = file->profile.records.count};
	if (file->num_segments && file->segments[0].build_id.size) { // The program's.
		struct span id = arena_copy_span(arena, file->segments[0].build_id);
		facts.binary_ids = arena_copy(arena, &id, 1, sizeof id);
		facts.num_binary_ids = 1;
	}
	return facts;
}

// The total's fields are always written, so it cannot lose any.
static uint32_t parts_of(const struct memprof_file *file, bool is_total)
{
	uint32_t parts = PART_MEMPROF;
	parts |= !is_total && file->schema & ~memprof_schema_default().bits ? PART_MEMPROF_FIELDS
	                                                                    : 0;
	parts |= memprof_has_callees(&file->profile) ? PART_MEMPROF_CALLEES : 0;
	parts |= memprof_has_data_access(&file->profile) ? PART_DATA_ACCESSES : 0;
	return parts | (file->is_partly_read || file->has_histograms ? PART_DROPPED_ON_READING : 0);
}

bool memprof_merge_read(struct memprof_merge *merge, struct merge_item *item,
                        struct instr_file *counts, struct memprof_file **file)
{
	bool is_alone = counts->encoding == INSTR_EMPTY && memprof_is_all_of(item->input.bytes);
	if (!is_alone && !counts->memprof_offset)
		return true;
	*file = ARENA_ZEROED(&item->arena, struct memprof_file, 1);
	struct span bytes = item->input.bytes;
	bool is_raw = detect_encoding(bytes) == ENCODING_MEMPROF_RAW;
	if (is_raw)
		memprof_raw_read(bytes,
		                 merge->options.only_checks && !merge->options.binary.path
		                         ? NULL
		                         : merge->binary,
		                 merge->context->pool, *file, &item->err);
	else if (is_alone)
		memprof_yaml_read(bytes, *file, &item->err);
	else
		memprof_section_read(bytes, counts->memprof_offset, *file, &item->err);
	if (item->err.code)
		return false;
	if (is_alone)
		item->facts = facts_of(*file, &item->arena);
	item->facts.parts |= parts_of(*file, item->source->is_total);
	if (!is_alone)
		return true;
	if (item->source->is_total)
		return error_set(&item->err, ERROR_USAGE,
		                 "--append keeps the total's format, but merge writes MemProf data "
		                 "only to indexed files");
	item->facts.lacks_functions = is_raw && merge->options.only_checks;
	counts->wanted_version = origin_of(*file)->indexed_version;
	if (merge->options.has_version && !merge->options.version)
		counts->wanted_version = MIN(counts->wanted_version, INDEXED_VERSION_OF_OLD_USERS);
	return true;
}

bool memprof_merge_accepts(const struct memprof_merge *merge, const struct instr_file *counts,
                           const struct memprof_file *file, struct error *err)
{
	if (file ? merge->has_front_end_input : counts->marked_front_end && merge->sum.has_inputs)
		return error_set(
			err, ERROR_INCOMPATIBLE,
			"a profile marked :fe (front-end) cannot be merged with MemProf data");
	if (file && merge->release && merge->release->number < MEMPROF_OLDEST_LLVM)
		return error_set(err, ERROR_USAGE,
		                 "LLVM %" PRIu32 " has no MemProf section; give --llvm=%d or later",
		                 merge->release->number, MEMPROF_OLDEST_LLVM);
	return true;
}

static void choose_section(struct memprof_merge *merge, const struct memprof_file *file,
                           const struct merge_source *source)
{
	if (merge->has_total)
		return;
	uint32_t section =
		file->encoding == MEMPROF_INDEXED ? file->version : origin_of(file)->section;
	if (memprof_has_callees(&file->profile) || memprof_has_data_access(&file->profile))
		section = MAX(section, MEMPROF_SECTION_WITH_CALLEES);
	merge->wanted_section = MAX(merge->wanted_section, section);
	merge->has_total = source->is_total;
	if (merge->has_total && merge->options.has_version && merge->options.version != section)
		context_warn(merge->context, WARNING_GENERAL, source->path,
		             "--append keeps the total's MemProf version, %" PRIu32
		             ", so --memprof-version has no effect",
		             section);
}

void memprof_merge_add(struct memprof_merge *merge, const struct instr_file *counts,
                       struct memprof_file *file, const struct merge_source *source)
{
	merge->has_front_end_input |= counts->marked_front_end;
	if (!file)
		return;
	choose_section(merge, file, source);
	*(source->is_total ? &merge->total_fields : &merge->input_fields) |= file->schema;
	if (file->is_partly_read && file->encoding == MEMPROF_YAML)
		context_lose(merge->context, WARNING_GENERAL, source->path,
		             "a record that repeats a GUID, or the high bits of a 32-bit "
		             "statistic, are left out");
	if (file->is_partly_read || file->has_histograms)
		context_lose_quietly(merge->context, PART_DROPPED_ON_READING);
	if (merge->release && !merge->has_total && memprof_has_data_access(&file->profile) &&
	    memprof_has_data_access(&merge->sum.profile)) {
		context_lose_parts(merge->context, PART_DATA_ACCESSES,
		                   "the data-access profile of %s replaces that of an earlier "
		                   "input, as in LLVM; without --llvm they add up",
		                   source->path);
		memprof_data_access_free(&merge->sum.profile.data_access);
	}
	if (source->weight != 1)
		context_warn(merge->context, WARNING_GENERAL, source->path,
		             "its MemProf data counts once, whatever its weight");
	memprof_sum_add(&merge->sum, &file->profile);
}

bool memprof_merge_finish(struct memprof_merge *merge, bool writes_text, struct error *err)
{
	if (!merge->sum.has_inputs)
		return !merge->options.is_required ||
		       error_set(err, ERROR_INCOMPATIBLE, "no input has MemProf data");
	struct memprof_profile *profile = memprof_sum_finish(&merge->sum);
	if (writes_text)
		context_lose_parts(
			merge->context, PART_MEMPROF,
			"text has no room for MemProf data, so it is left out; `show --memory` "
			"prints it as YAML");
	if (!merge->options.random_hotness)
		return true;
	uint32_t seed = (uint32_t)merge->options.random_seed;
	if (!seed) {
		seed = (uint32_t)time(NULL);
		context_warn(merge->context, WARNING_NOTE, NULL, "random hotness seed = %" PRIu32,
		             seed);
	}
	context_lose_quietly(merge->context, PART_MEMPROF);
	memprof_randomize_hotness(profile, seed);
	return true;
}

static uint32_t section_for(const struct memprof_merge *merge, uint32_t indexed_version)
{
	if (merge->has_total)
		return merge->wanted_section;
	if (merge->options.has_version)
		return (uint32_t)merge->options.version;
	if (merge->release)
		return memprof_section_of_llvm(merge->release->number);
	uint32_t last_reader = memprof_section_version(merge->wanted_section)->last_llvm;
	// No compiler reads both an outdated section and so new a file.
	bool is_outdated = indexed_version > llvm_release(last_reader)->indexed_version;
	return is_outdated ? MEMPROF_DEFAULT_SECTION : merge->wanted_section;
}

uint32_t memprof_merge_plan(struct memprof_merge *merge, uint32_t indexed_version)
{
	if (!merge->sum.has_inputs)
		return indexed_version;
	uint32_t section = merge->wanted_section = section_for(merge, indexed_version);
	merge->indexed_version =
		MAX(indexed_version, memprof_section_version(section)->least_indexed_version);
	return merge->indexed_version;
}

static void lose_part(const struct memprof_merge *merge, uint32_t part, const char *what)
{
	context_lose_parts(merge->context, part,
	                   "MemProf version %" PRIu32 " has no room for %s; version %d has",
	                   merge->wanted_section, what, MEMPROF_SECTION_WITH_CALLEES);
}

bool memprof_merge_write(void *shared, uint64_t offset, struct buffer *section, struct error *err)
{
	const struct memprof_merge *merge = shared;
	const struct memprof_profile *profile = &merge->sum.profile;
	const struct memprof_section_version *version =
		memprof_section_version(merge->wanted_section);
	if (!version->has_callees && memprof_has_callees(profile))
		lose_part(merge, PART_MEMPROF_CALLEES, "callee GUIDs");
	if (!version->has_data_access && memprof_has_data_access(profile))
		lose_part(merge, PART_DATA_ACCESSES, "the data-access profile");
	uint32_t fields = merge->total_fields | memprof_schema_default().bits;
	if (merge->options.full_schema || !version->has_chosen_schema)
		fields = merge->total_fields |
		         memprof_schema_up_to(memprof_last_field(merge->indexed_version)).bits;
	if (merge->input_fields & ~fields)
		context_lose_quietly(merge->context, PART_MEMPROF_FIELDS);
	struct memprof_section_options options = {version, memprof_schema_of_bits(fields), offset,
	                                          merge->context->pool};
	return memprof_section_write(profile, &options, section, err);
}
