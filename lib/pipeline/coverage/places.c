// places.c: where each source lies on disk. A file that compilers reached by several paths, as
// through a link or from another folder, is one source.
#include "pipeline/coverage/internal.h"

#include "model/coverage/source_path.h"

static void set_disk_path(const struct build *build, struct coverage_source *source)
{
	const struct build_options *options = build->options;
	source->disk_path =
		source_path_on_disk(source->path, &options->path_equivalences, &source->arena);
	if (source->disk_path || source_path_is_absolute(source->path))
		return;
	CLEANUP(buffer_free) struct buffer path = {0};
	source_path_put_joined(&path, span_of(options->rules.root), source->path);
	if (os_type_of(buffer_string(&path)) == OS_REGULAR)
		source->disk_path = arena_copy_string(&source->arena, buffer_string(&path));
}

// Of a source that is not on this machine, only the spelling of its path can tell.
static uint64_t key_of_source(const struct build *build, const struct coverage_source *source)
{
	struct os_status status;
	if (os_status_of(coverage_source_place(source), &status))
		return key_of_file(&status);
	CLEANUP(buffer_free) struct buffer path = {0};
	source_path_put_joined(&path, span_of(build->options->rules.root), source->path);
	return table_key_of_bytes(buffer_span(&path));
}

static bool is_real_path(struct span path)
{
	CLEANUP(memory_release) char *real = os_real_path(path.data);
	return real && span_equal(span_of(real), path);
}

// A file's name is the first that was met, unless a later one is free of links.
static uint32_t note_name(struct build *build, const struct coverage_source *source)
{
	span_list *names = &build->source_names;
	uint32_t file = table_intern(&build->source_by_file, key_of_source(build, source),
	                             (uint32_t)names->count);
	if (file == names->count)
		*vector_push(names) = arena_copy_span(build->arena, source->path);
	else if (is_real_path(source->path))
		names->items[file] = arena_copy_span(build->arena, source->path);
	return file;
}

// files has a number from note_name for each source.
static void rename_sources(const struct build *build, struct coverage *coverage,
                           const uint32_t *files)
{
	for (size_t i = 0, count = coverage->sources.count; i < count; i++) {
		struct span name = build->source_names.items[files[i]];
		if (span_equal(name, coverage->sources.items[i].path))
			continue;
		struct coverage_source *to = coverage_source_for(coverage, span_of(""), name);
		struct coverage_source *from = &coverage->sources.items[i];
		context_warn(build->context, WARNING_NOTE, from->path.data,
		             "it is the same file as %s, and counts under that name", name.data);
		coverage_source_add(to, from, 1);
		coverage_source_free(from);
		set_disk_path(build, to);
	}
	coverage_sort(coverage);
}

void build_place_sources(struct build *build, struct coverage_sum sums[ORIGINS])
{
	uint32_t *files[ORIGINS];
	for (size_t origin = 0; origin < ORIGINS; origin++) {
		struct coverage *coverage = &sums[origin].coverage;
		files[origin] = ARENA_ARRAY(build->arena, uint32_t, coverage->sources.count);
		for (size_t i = 0; i < coverage->sources.count; i++) {
			set_disk_path(build, &coverage->sources.items[i]);
			files[origin][i] = note_name(build, &coverage->sources.items[i]);
		}
	}
	for (size_t origin = 0; origin < ORIGINS; origin++)
		rename_sources(build, &sums[origin].coverage, files[origin]);
}

struct coverage_source *build_find_source(const struct build *build,
                                          const struct coverage *coverage,
                                          const struct os_status *status)
{
	uint32_t file = table_get(&build->source_by_file, key_of_file(status));
	return file == TABLE_ABSENT ? NULL
	                            : coverage_find(coverage, build->source_names.items[file]);
}
