// runs.c: gives the counts of each run to the functions of its own program. A plain merge would not
// do: the main functions of two tests often have one name and one hash, and so would share counts.
#include "pipeline/coverage/internal.h"

#include "pipeline/coverage/programs.h"
#include "pipeline/driver.h"
#include "reader/instr/instr.h"

#define BATCH_BYTES (16 * MIB)

// One record of a profile that ran, and a record of the mappings that gets its counts.
struct credit {
	const struct instr_record *from;
	uint32_t to;
};

struct read_run {
	struct instr_file file;
	VECTOR(struct credit) credits;
	VECTOR(uint32_t) programs; // Those that it is known to have run.
	VECTOR(const struct instr_part *) summed_parts;
	size_t unfit_modules;
	bool is_anonymous; // It was merged, and does not tell from which programs.
	uint64_t digest;
};

struct counting {
	struct build *build;
	struct programs programs;
	struct instr_reader *reader;
	struct mapping_counts *counts;
	struct arena *arena;
	VECTOR(uint64_t) sums; // Of summed parts, in the order of the reader's dictionary.
	bool has_anonymous_run;
	struct survey {
		struct digested *digests;
		struct run_facts {
			uint32_t *programs;
			size_t num_programs;
		} *runs;
	} *survey; // If set, the runs are only looked at.
};

static bool has_run(const struct instr_record *record)
{
	uint64_t bits = 0;
	for (size_t i = 0; !instr_is_known_zero(record) && i < record->num_counters; i++)
		bits |= record->counters[i];
	return bits;
}

static struct instr_record record_at(const struct dictionary_function *function,
                                     unaligned_u64 *counters)
{
	return (struct instr_record){.name_ref = function->name_ref,
	                             .hash = function->hash,
	                             .counters = counters,
	                             .num_counters = instr_shape_counters(function->shape)};
}

static void credit_record(const struct counting *counting, const struct instr_record *record,
                          const uint32_t *programs, size_t num_programs, struct read_run *run)
{
	if (!has_run(record))
		return;
	struct record_search search =
		programs_search(&counting->programs, record->name_ref, programs, num_programs);
	for (uint32_t id; (id = record_search_next(&search)) != TABLE_ABSENT;)
		if (counting->programs.set->records.items[id].hash == record->hash)
			*vector_push(&run->credits) = (struct credit){record, id};
}

static void credit_part(const struct counting *counting, struct instr_part *part,
                        const uint32_t *programs, size_t num_programs, struct merge_item *item)
{
	instr_part_list(part, &item->arena);
	for (size_t i = 0; i < part->num_records; i++)
		credit_record(counting, &part->records[i], programs, num_programs, item->parsed);
}

// A shortcut for a part with nothing but counters. Most names have one record in all programs, so
// whole ranges of runs can be summed first. Only the others are credited run by run.
static void credit_shared_names(const struct counting *counting, const struct instr_part *part,
                                uint32_t program, struct merge_item *item)
{
	dictionary_enter(part->dictionary);
	for (size_t k = 0; k < part->num_ranges; k++) {
		const struct instr_range *range = &part->ranges[k];
		const struct dictionary_function *functions =
			part->dictionary->functions + range->function;
		for (size_t i = 0; i < range->num_records && !part->is_zero[k]; i++) {
			if (!programs_share_name(&counting->programs, functions[i].name_ref))
				continue;
			struct instr_record record =
				record_at(&functions[i], part->counters + range->offset +
			                                         (functions[i].first_counter -
			                                          range->first_counter));
			credit_record(counting, arena_copy(&item->arena, &record, 1, sizeof record),
			              &program, 1, item->parsed);
		}
	}
	dictionary_leave(part->dictionary);
}

// A raw file has one module for the program, and one for each shared library.
static bool credit_raw(const struct counting *counting, struct merge_item *item,
                       struct read_run *run)
{
	struct raw_profile *modules =
		raw_profiles_list(item->input.bytes, &run->file, &item->arena, &item->err);
	for (size_t i = 0; i < run->file.num_parts && !item->err.code; i++) {
		CLEANUP(vector_free) span_list ids = {0};
		instr_binary_ids_read(modules[i].module.ids, &ids);
		struct span id = ids.count ? ids.items[0] : span_of("");
		const struct cursor *names = &modules[i].module.names;
		struct instr_part *part = &run->file.parts[i];
		if (programs_find_id(&counting->programs, id) == TABLE_ABSENT ||
		    part->num_details || run->file.optional_parts)
			instr_part_list(part, &item->arena);
		uint32_t program = programs_match(
			&counting->programs, id,
			(struct span){(const char *)raw_section(names), cursor_left(names)}, part,
			&item->err);
		if (program == TABLE_ABSENT) {
			run->unfit_modules += table_get(&counting->build->probe_ids,
			                                table_key_of_bytes(id)) == TABLE_ABSENT;
			continue;
		}
		*vector_push(&run->programs) = program;
		if (part->dictionary && part->is_zero) {
			*vector_push(&run->summed_parts) = part;
			credit_shared_names(counting, part, program, item);
		} else {
			credit_part(counting, part, &program, 1, item);
		}
	}
	return !item->err.code;
}

// In a merged profile, programs can no longer be told apart but by their functions.
static void credit_merged(const struct counting *counting, struct merge_item *item,
                          struct read_run *run)
{
	const struct instr_profile *profile = &run->file.profile;
	for (size_t i = 0; i < profile->num_binary_ids; i++) {
		uint32_t program = programs_find_id(&counting->programs, profile->binary_ids[i]);
		if (program != TABLE_ABSENT)
			*vector_push(&run->programs) = program;
		else
			run->unfit_modules++;
	}
	run->is_anonymous = !profile->num_binary_ids || counting->programs.some_lack_ids;
	for (size_t i = 0; i < run->file.num_parts && (run->is_anonymous || run->programs.count);
	     i++)
		credit_part(counting, &run->file.parts[i], run->programs.items,
		            run->is_anonymous ? 0 : run->programs.count, item);
	if (run->is_anonymous)
		run->unfit_modules = !run->credits.count;
}

static uint64_t digest_of(const struct instr_file *file)
{
	uint64_t digest = 0;
	for (const struct instr_part *part = file->parts; part < file->parts + file->num_parts;
	     part++)
		for (size_t i = 0; i < part->num_records; i++)
			for (size_t k = 0; k < part->records[i].num_counters; k++)
				digest += digest_term(part->records[i].name_ref,
				                      part->records[i].hash + k,
				                      part->records[i].counters[k]);
	return digest;
}

static bool read_run(void *state, struct merge_item *item)
{
	const struct counting *counting = state;
	struct read_run *run = item->parsed = ARENA_ZEROED(&item->arena, struct read_run, 1);
	if (!instr_read(counting->reader, &item->input, &item->arena, &run->file, &item->err))
		return false;
	if (run->file.lacks_records)
		return error_set(&item->err, ERROR_INCOMPATIBLE,
		                 "its function records are in the binary; merge it first, with "
		                 "--binary-file or --debug-info");
	for (size_t i = 0; i < run->file.num_parts && counting->survey; i++)
		instr_part_list(&run->file.parts[i], &item->arena);
	if (counting->survey)
		run->digest = digest_of(&run->file);
	if (run->file.encoding == INSTR_RAW)
		return credit_raw(counting, item, run);
	if (run->file.encoding != INSTR_EMPTY)
		credit_merged(counting, item, run);
	return true;
}

static void add_credit(struct counting *counting, struct credit credit)
{
	struct mapping_counts *sum = &counting->counts[credit.to];
	const struct instr_record *from = credit.from;
	size_t bitmap_size = instr_bitmap_size(from);
	if (!sum->counters)
		*sum = (struct mapping_counts){
			ARENA_ZEROED(counting->arena, uint64_t, from->num_counters),
			from->num_counters,
			{ARENA_ZEROED(counting->arena, char, bitmap_size), bitmap_size}};
	for (size_t i = 0; i < MIN(sum->num_counters, from->num_counters); i++)
		((uint64_t *)sum->counters)[i] =
			saturating_sum(sum->counters[i], from->counters[i]);
	for (size_t i = 0; i < MIN(sum->bitmap.size, bitmap_size); i++)
		((uint8_t *)sum->bitmap.data)[i] |= from->extras->bitmap[i];
}

static void sum_ranges(struct counting *counting, const struct instr_part *part)
{
	for (size_t i = 0; i < part->num_ranges; i++) {
		const struct instr_range *range = &part->ranges[i];
		if (part->is_zero[i])
			continue;
		while (counting->sums.count < (size_t)range->first_counter + range->num_counters)
			*vector_push(&counting->sums) = 0;
		uint64_t *sums = counting->sums.items + range->first_counter;
		for (size_t k = 0; k < range->num_counters; k++)
			sums[k] = saturating_sum(sums[k], part->counters[range->offset + k]);
	}
}

// Once all runs are read.
static void credit_sums(struct counting *counting)
{
	struct instr_dictionary *dictionary = instr_reader_dictionary(counting->reader);
	struct read_run all = {0};
	for (size_t i = 0, count = dictionary_size(dictionary).functions; i < count; i++) {
		const struct dictionary_function *function = &dictionary->functions[i];
		if (function->first_counter >= counting->sums.count ||
		    programs_share_name(&counting->programs, function->name_ref))
			continue;
		struct instr_record record =
			record_at(function, counting->sums.items + function->first_counter);
		credit_record(counting, &record, NULL, 0, &all);
		while (all.credits.count)
			add_credit(counting, all.credits.items[--all.credits.count]);
	}
	vector_free(&all.credits);
}

static void note_in_survey(struct counting *counting, const struct merge_item *item)
{
	const struct read_run *run = item->parsed;
	size_t index = (size_t)(item->source - counting->build->found[FOUND_PROFILE].items);
	bool is_raw = run->file.encoding == INSTR_RAW;
	counting->survey->digests[index] =
		(struct digested){item->source->path, run->credits.count ? run->digest : 0,
	                          !is_raw && item->source->relative && run->credits.count, is_raw};
	counting->survey->runs[index] =
		(struct run_facts){arena_copy(counting->arena, run->programs.items,
	                                      run->programs.count, sizeof(uint32_t)),
	                           run->is_anonymous ? 0 : run->programs.count};
}

static void add_runs(void *state, struct merge_item *const *items, size_t count)
{
	struct counting *counting = state;
	for (size_t i = 0; i < count; i++) {
		const struct read_run *run = items[i]->parsed;
		if (counting->survey) {
			note_in_survey(counting, items[i]);
			continue;
		}
		for (size_t k = 0; k < run->credits.count; k++) {
			add_credit(counting, run->credits.items[k]);
			counting->counts[run->credits.items[k].to].has_old_bitmap =
				run->file.has_old_bitmaps && !run->file.has_new_bitmaps;
		}
		for (size_t k = 0; k < run->summed_parts.count; k++)
			sum_ranges(counting, run->summed_parts.items[k]);
		for (size_t k = 0; k < run->programs.count; k++)
			counting->programs.list[run->programs.items[k]].has_run = true;
		counting->has_anonymous_run |= run->is_anonymous && run->credits.count;
	}
}

static void report_run(void *state, const struct merge_item *item)
{
	struct build *build = ((struct counting *)state)->build;
	const struct read_run *run = item->parsed;
	if (((struct counting *)state)->survey || item->source->outcome != SOURCE_WHOLE)
		return;
	bool fits = run->programs.count || run->credits.count;
	if (!fits && !run->unfit_modules) // It is a build tool's.
		return;
	if (!fits)
		context_warn(build->context, WARNING_GENERAL, item->source->path,
		             "it fits no program that was found, and does not count; is it from an "
		             "earlier build?");
	else if (run->unfit_modules)
		context_warn(build->context, WARNING_GENERAL, item->source->path,
		             "it also ran a program or library that was not found, or is of an "
		             "earlier build");
	build->runs += fits;
	build->tally.empty_inputs += !fits || run->unfit_modules;
}

static void release_run(void *state, struct merge_item *item)
{
	(void)state;
	struct read_run *run = item->parsed;
	if (run) {
		vector_free(&run->credits);
		vector_free(&run->programs);
		vector_free(&run->summed_parts);
	}
}

static const struct merge_steps steps = {.read = read_run,
                                         .add = add_runs,
                                         .release = release_run,
                                         .report = report_run,
                                         .batch_bytes = BATCH_BYTES,
                                         .input_per_thread = true,
                                         .slides = true};

// A merged profile that is not just the sum of some raw ones may still hold them.
static bool refuse_overlap(const struct counting *counting, size_t count, struct error *err)
{
	const struct survey *survey = counting->survey;
	const char **raw_of_program =
		ARENA_ZEROED(counting->arena, const char *, counting->programs.count);
	const char *any_raw = NULL;
	for (size_t i = 0; i < count; i++)
		for (size_t k = 0; survey->digests[i].is_run && k < survey->runs[i].num_programs;
		     k++)
			any_raw = raw_of_program[survey->runs[i].programs[k]] =
				survey->digests[i].path;
	for (size_t i = 0; i < count; i++) {
		const struct run_facts *run = &survey->runs[i];
		const char *raw = run->num_programs ? NULL : any_raw;
		for (size_t k = 0; k < run->num_programs && !raw; k++)
			raw = raw_of_program[run->programs[k]];
		if (!raw || !survey->digests[i].may_be_merged || survey->digests[i].is_repeat)
			continue;
		return error_about(
			err, survey->digests[i].path, ERROR_INCOMPATIBLE,
			"it cannot be told whether this merged profile already holds %s; remove "
			"one "
			"of them, or name this one to have both count",
			raw);
	}
	return true;
}

static bool drop_repeated_profiles(struct counting *counting, struct error *err)
{
	found_list *files = &counting->build->found[FOUND_PROFILE];
	size_t first = files->count; // Pipes cannot be read twice. They are among the first.
	while (first && files->items[first - 1].status.type == OS_REGULAR)
		first--;
	bool may_have_merged = false;
	for (size_t i = first; i < files->count; i++)
		may_have_merged |=
			files->items[i].relative &&
			!span_ends_with(span_of(files->items[i].path), span_of(".profraw"));
	if (!may_have_merged || files->count < 2)
		return true;
	struct survey survey = {ARENA_ZEROED(counting->arena, struct digested, files->count),
	                        ARENA_ZEROED(counting->arena, struct run_facts, files->count)};
	counting->survey = &survey;
	// A bad file is reported when it is read for good.
	merge_drive(&(struct context){counting->build->context->pool}, &steps, counting,
	            files->items + first, files->count - first,
	            &(struct merge_tally){.mode = FAIL_NEVER}, &(struct error){0});
	mark_repeats(survey.digests, files->count, counting->build->context);
	bool ok = refuse_overlap(counting, files->count, err);
	build_drop_repeats(files, survey.digests);
	counting->survey = NULL;
	return ok;
}

// An archive has no runs of its own.
static bool has_any_counts(const struct counting *counting, const struct llvm_object *archive)
{
	FOR_EACH_RECORD (id, archive)
		if (counting->counts[id].counters)
			return true;
	return !archive->runs.count;
}

static void name_unrun_programs(const struct counting *counting)
{
	uint64_t distinct = 0, unrun = 0;
	for (size_t i = 0; i < counting->programs.count; i++) {
		const struct program *program = &counting->programs.list[i];
		if (program->original != i)
			continue;
		distinct++;
		if (program->object->is_linked ? program->has_run
		                               : has_any_counts(counting, program->object))
			continue;
		unrun++;
		context_warn(counting->build->context, WARNING_GENERAL, program->object->path,
		             "it never ran, so its own code counts as not covered");
	}
	build_count(counting->build, distinct, "program or library", "programs and libraries");
	build_count(counting->build, unrun, "of which never ran", "of which never ran");
}

static bool count_runs(void *state, const struct llvm_mappings *mappings,
                       struct mapping_counts *counts, struct arena *arena, struct error *err)
{
	struct build *build = state;
	found_list *files = &build->found[FOUND_PROFILE];
	struct counting counting = {build, .counts = counts, .arena = arena};
	counting.reader =
		instr_reader_new(&(struct instr_read_options){.pool = build->context->pool});
	programs_init(&counting.programs, mappings);
	bool ok = drop_repeated_profiles(&counting, err) &&
	          merge_drive(build->context, &steps, &counting, files->items, files->count,
	                      &build->tally, err);
	if (ok)
		credit_sums(&counting);
	if (ok && counting.has_anonymous_run)
		programs_infer_runs(&counting.programs, counts);
	if (ok)
		name_unrun_programs(&counting);
	build_count(build, files->count, "profile", "profiles");
	vector_free(&counting.sums);
	programs_free(&counting.programs);
	instr_reader_free(counting.reader);
	return ok;
}

bool build_add_mappings(struct build *build, struct coverage_sum *sum, struct error *err)
{
	const found_list *files = &build->found[FOUND_OBJECT];
	if (!files->count && !build->found[FOUND_PROFILE].count)
		return true;
	struct llvm_object *objects = ARENA_ARRAY(build->arena, struct llvm_object, files->count);
	for (size_t i = 0; i < files->count; i++)
		objects[i] = (struct llvm_object){files->items[i].path, OBJECT_ANY_ARCH};
	const struct llvm_inputs inputs = {objects,
	                                   files->count,
	                                   .rules = sum->rules,
	                                   .compilation_dir = build->options->compilation_folder,
	                                   .count_runs = count_runs,
	                                   .state = build};
	if (!files->count)
		return count_runs(
			build,
			&(struct llvm_mappings){&(struct mapping_set){.compilation_dir = NULL}},
			NULL, build->arena, err);
	CLEANUP(region_coverage_free) struct region_coverage regions = {0};
	if (!llvm_load(&regions, &inputs, build->context, err))
		return false;
	for (size_t i = 0; i < files->count; i++)
		if (!objects[i].has_mapping)
			context_warn(build->context, WARNING_GENERAL, objects[i].path,
			             "it has no coverage mapping, and is passed over");
	CLEANUP(coverage_free) struct coverage part = {0};
	llvm_unify(&regions, &part, build->context->pool);
	for (size_t i = 0; i < part.sources.count; i++) {
		if (source_rules_keep(sum->rules, part.sources.items[i].path))
			continue;
		coverage_source_free(&part.sources.items[i]);
		sum->left_out_sources = true;
	}
	coverage_sort(&part);
	coverage_join(&sum->coverage, &part, SAME_COMPILER, NULL);
	return true;
}
