#include "pipeline/coverage/internal.h"

#include "pipeline/coverage/tracefile.h"
#include <inttypes.h>

#define MOST_PATHS_IN_A_WARNING ((size_t)20)

void build_count(struct build *build, uint64_t count, const char *one, const char *many)
{
	if (count)
		buffer_printf(&build->census, ", %" PRIu64 " %s", count, count == 1 ? one : many);
}

void build_name_paths(const struct build *build, enum warning_sort sort, const span_list *paths,
                      const char *text)
{
	CLEANUP(buffer_free) struct buffer list = {0};
	size_t shown = build->options->names_all_paths ? paths->count
	                                               : MIN(paths->count, MOST_PATHS_IN_A_WARNING);
	for (size_t i = 0; i < shown; i++) {
		buffer_put_string(&list, i ? ", " : "");
		buffer_put_span(&list, paths->items[i]);
	}
	if (shown < paths->count)
		buffer_printf(&list, " and %zu more; --verbose lists all", paths->count - shown);
	if (paths->count)
		context_warn(build->context, sort, NULL, "%s: %s", text, buffer_string(&list));
}

struct tracefile_survey {
	const struct source_rules *rules;
	const struct coverage_sum *sums;
	const struct merge_source *files;
	struct digested *digests;
	// For each file, one of its sources that was also measured directly.
	const struct coverage_source **shared;
};

static void survey_tracefile(void *state, size_t index)
{
	const struct tracefile_survey *survey = state;
	struct merge_source file = survey->files[index];
	survey->digests[index] = (struct digested){file.path, .may_be_merged = file.relative};
	CLEANUP(coverage_sum_free) struct coverage_sum sum = {survey->rules};
	if (file.status.type != OS_REGULAR)
		return;
	file.opened = NULL;
	// A bad file is reported when it is read for good.
	tracefiles_add(&sum, &file, 1, &(struct merge_tally){0}, &(struct context){0},
	               &(struct error){0});
	for (size_t i = 0; i < sum.coverage.sources.count; i++) {
		const struct coverage_source *source = &sum.coverage.sources.items[i];
		uint64_t key = table_key_of_bytes(source->path);
		for (size_t k = 0; k < source->lines.count; k++)
			survey->digests[index].digest += digest_term(
				key, source->lines.items[k].line, source->lines.items[k].count);
		for (size_t origin = 0; origin < FROM_TRACEFILES && !survey->shared[index];
		     origin++)
			survey->shared[index] =
				coverage_find(&survey->sums[origin].coverage, source->path);
	}
}

// Of the tracefiles in folders, passes over the merge of the others, and refuses one that may be a
// report on the runs that have just been counted.
static bool drop_repeated_tracefiles(struct build *build, const struct coverage_sum *sums,
                                     struct error *err)
{
	found_list *files = &build->found[FOUND_TRACEFILE];
	bool has_other_parts = build->found[FOUND_NOTES].count || build->found[FOUND_OBJECT].count;
	if (!files->count || !files->items[files->count - 1].relative ||
	    (files->count < 3 && !has_other_parts))
		return true;
	struct tracefile_survey survey = {
		&build->options->rules, sums, files->items,
		ARENA_ARRAY(build->arena, struct digested, files->count),
		ARENA_ZEROED(build->arena, const struct coverage_source *, files->count)};
	pool_for(build->context->pool, files->count, survey_tracefile, &survey);
	for (size_t i = 0; i < files->count; i++) {
		if (!files->items[i].relative || !survey.shared[i])
			continue;
		return error_about(
			err, files->items[i].path, ERROR_INCOMPATIBLE,
			"it covers %s, as the build does, so it may be a report on the same runs; "
			"name it to have it count, or remove it",
			survey.shared[i]->path.data);
	}
	mark_repeats(survey.digests, files->count, build->context);
	build_drop_repeats(files, survey.digests);
	return true;
}

static bool add_tracefiles(struct build *build, struct coverage_sum *sums, struct error *err)
{
	found_list *files = &build->found[FOUND_TRACEFILE];
	if (!files->count)
		return true;
	if (!drop_repeated_tracefiles(build, sums, err) ||
	    !tracefiles_add(&sums[FROM_TRACEFILES], files->items, files->count, &build->tally,
	                    build->context, err))
		return false;
	for (size_t i = 0; i < files->count; i++)
		build->runs += files->items[i].outcome == SOURCE_WHOLE;
	build_count(build, files->count, "tracefile", "tracefiles");
	return true;
}

static bool add_parts(struct build *build, struct coverage_sum *sums, struct error *err)
{
	const struct build_options *options = build->options;
	size_t count = build->found[FOUND_PROFILE].count + build->found[FOUND_TRACEFILE].count +
	               MAX(build->found[FOUND_NOTES].count, build->found[FOUND_COUNTS].count);
	if (options->inputs.count && !count && !build->found[FOUND_OBJECT].count)
		return error_set(
			err, ERROR_USAGE,
			"there is no coverage data in %s%s; build with --coverage, or with "
			"-fprofile-instr-generate -fcoverage-mapping (rustc: -C "
			"instrument-coverage)",
			options->inputs.items[0],
			options->inputs.count > 1 ? " and the others" : "");
	if (count && count == build->found[FOUND_PROFILE].count &&
	    !build->found[FOUND_OBJECT].count)
		return error_about(err, build->found[FOUND_PROFILE].items->path, ERROR_USAGE,
		                   "no program with a coverage mapping was found for this run; "
		                   "give the build's folder too");
	build->tally = merge_tally_for(&options->limits, count);
	build->tally.purpose = TALLY_FOR_REPORT;
	build->tally.min_inputs = 0;
	if (!build_add_notes(build, &sums[FROM_GCC], &sums[FROM_CLANG_NOTES], err) ||
	    !build_add_mappings(build, &sums[FROM_MAPPINGS], err) ||
	    !add_tracefiles(build, sums, err))
		return false;
	bool has_folder = false;
	for (size_t i = 0; i < options->inputs.count; i++)
		has_folder |= os_type_of(options->inputs.items[i]) == OS_FOLDER;
	if (has_folder)
		context_warn(build->context, WARNING_NOTE, NULL, "found%s",
		             buffer_string(&build->census) + 1);
	else if (options->includes.count)
		context_warn(build->context, WARNING_GENERAL, NULL,
		             "--include has no effect without a folder; --include-source chooses "
		             "sources");
	if (options->compilation_folder && count == build->found[FOUND_TRACEFILE].count &&
	    !sums[FROM_MAPPINGS].coverage.sources.count)
		context_warn(
			build->context, WARNING_GENERAL, NULL,
			"--compilation-dir has no effect on tracefiles; --prefix-map moves them");
	return merge_tally_verdict(&build->tally, build->context, err) &&
	       (build->runs >= options->limits.min_inputs ||
	        error_set(err, ERROR_INCOMPATIBLE,
	                  "no report was made: the runs and shards with data number %" PRIu64
	                  ", and --min-inputs asks for %" PRIu64,
	                  build->runs, options->limits.min_inputs));
}

static bool join_origins(struct build *build, struct coverage_sum *sums, struct coverage *coverage,
                         struct error *err)
{
	bool left_out_sources = false, ignored_sources = false;
	for (size_t origin = 0; origin < ORIGINS; origin++) {
		coverage_sum_finish(&sums[origin]);
		left_out_sources |= sums[origin].left_out_sources;
		size_t count = sums[origin].coverage.sources.count;
		build_drop_ignored_sources(build, &sums[origin].coverage);
		ignored_sources |= sums[origin].coverage.sources.count < count;
	}
	build_place_sources(build, sums);
	for (size_t origin = 0; origin < ORIGINS; origin++)
		build_exclude_lines(build, &sums[origin].coverage, origin <= FROM_CLANG_NOTES);
	// Beside GCC's files, a tracefile is taken to number its branches as gcov does.
	if (sums[FROM_GCC].coverage.sources.count)
		coverage_join(&sums[FROM_GCC].coverage, &sums[FROM_TRACEFILES].coverage,
		              SAME_COMPILER, NULL);
	CLEANUP(vector_free) span_list unmatched = {0};
	for (size_t origin = 0; origin < ORIGINS; origin++)
		coverage_join(coverage, &sums[origin].coverage,
		              origin == FROM_TRACEFILES ? UNKNOWN_COMPILER : OTHER_COMPILER,
		              &unmatched);
	unmatched.count = spans_sort_distinct(unmatched.items, unmatched.count);
	build_warn_of_paths(build, &unmatched,
	                    "the branches of different compilers cannot be matched, so each "
	                    "compiler's count separately in");
	coverage_sort(coverage);
	for (size_t i = 0; i < coverage->sources.count; i++)
		if (coverage_source_has_records(&coverage->sources.items[i]))
			return true;
	return error_set(err, ERROR_INCOMPATIBLE, "%s",
	                 left_out_sources ? SOURCE_RULES_LEAVE_NOTHING
	                 : coverage->sources.count || ignored_sources
	                         ? "all code is excluded, so there is nothing to report"
	                         : "the inputs hold no coverage data");
}

bool build_load(struct coverage *coverage, const struct build_options *options, struct arena *arena,
                const struct context *context, struct error *err)
{
	struct build build = {options, arena, context, .runs = options->earlier_runs};
	struct coverage_sum sums[ORIGINS];
	for (size_t origin = 0; origin < ORIGINS; origin++)
		sums[origin] = (struct coverage_sum){&options->rules};
	sums[FROM_MAPPINGS].coverage = *coverage;
	*coverage = (struct coverage){0};
	bool ok = build_compile_patterns(&build, err) && build_find(&build, err) &&
	          add_parts(&build, sums, err) && join_origins(&build, sums, coverage, err) &&
	          build_mark_changes(&build, coverage, err);
	for (size_t origin = 0; origin < ORIGINS; origin++)
		coverage_sum_free(&sums[origin]);
	for (size_t type = 0; type < FOUND_TYPES; type++) {
		for (size_t i = 0; i < build.found[type].count; i++)
			if (build.found[type].items[i].opened)
				input_close(build.found[type].items[i].opened);
		vector_free(&build.found[type]);
	}
	llvm_patterns_free(&build.ignored_sources);
	llvm_patterns_free(&build.excluded_lines);
	vector_free(&build.source_names);
	table_free(&build.source_by_file);
	table_free(&build.probe_ids);
	buffer_free(&build.census);
	return ok;
}
