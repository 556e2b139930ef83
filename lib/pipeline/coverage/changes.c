// changes.c: a patch names files from the top of a checkout, and coverage as the compiler saw them,
// perhaps on another machine.
#include "pipeline/coverage/internal.h"

#include "io/path.h"
#include "model/coverage/source_path.h"
#include "pipeline/coverage/tracefile.h"
#include "reader/coverage/patch.h"

struct matching {
	const struct build *build;
	struct coverage *coverage;
	struct table by_file_name, suffixes;
	span_list unchecked, edited_since_build;
	bool knows_a_source; // Some changed source is in the coverage, or below the root.
};

static struct span file_name_of(struct span path)
{
	size_t start = path.size;
	while (start && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
		start--;
	return span_from(path, start);
}

// The source's own file; or else the longest end of its path that exists below the root.
static bool locate(const struct coverage_source *source, const char *root, struct buffer *path)
{
	buffer_put_string(path, coverage_source_place(source));
	for (struct span rest = source->path, folder;
	     os_type_of(buffer_string(path)) != OS_REGULAR;) {
		if (!rest.size)
			return false;
		path->size = 0;
		path_put_folder(path, root);
		source_path_put_with_slashes(path, rest);
		span_split(&rest, '/', &folder);
	}
	return true;
}

enum likeness {
	OTHER_FILE,
	UNREADABLE,
	MISFIT,
	COPY,
	MOVED, // It is not where it was built, and the end of its path leads to the patched file.
	SAME_FILE,
};

struct candidate {
	struct coverage_source *source;
	enum likeness likeness;
	uint32_t misfit; // The first line that differs from the patch's.
};

// local is the patched file below the root, which may be absent.
static struct candidate compare(const struct matching *matching, const struct patch_file *file,
                                const struct os_status *local, struct coverage_source *source)
{
	const char *root = matching->build->options->rules.root;
	CLEANUP(buffer_free) struct buffer path = {0};
	CLEANUP(input_close) struct input in = {0};
	if (!locate(source, root, &path) ||
	    !source_text_open(&in, buffer_string(&path), &(struct error){0}))
		return (struct candidate){source, UNREADABLE};
	uint32_t misfit = patch_find_misfit(file, in.bytes);
	if (local->type && os_same_file(local->id, in.file.id)) {
		bool is_moved = strcmp(buffer_string(&path), coverage_source_place(source)) != 0;
		return (struct candidate){source, is_moved ? MOVED : SAME_FILE, misfit};
	}
	// Beside the patched file, a namesake counts only if it is a copy outside the checkout.
	bool is_in_checkout = !source_path_is_absolute(buffer_span(&path)) ||
	                      source_path_below(buffer_span(&path), root).size < path.size;
	if (local->type && (is_in_checkout || misfit || local->size != in.file.size))
		return (struct candidate){source, OTHER_FILE};
	return (struct candidate){source, misfit ? MISFIT : COPY, misfit};
}

// Gives the likeliest source. *rival is the next likeliest.
static struct candidate find_source(const struct matching *matching, const struct patch_file *file,
                                    const struct os_status *local, struct candidate *rival)
{
	struct coverage_source *source =
		local->type ? build_find_source(matching->build, matching->coverage, local) : NULL;
	if (source)
		return compare(matching, file, local, source);
	struct candidate best = {0};
	struct table_probe probe = table_probe(
		&matching->by_file_name, table_key_of_bytes(file_name_of(span_of(file->name))));
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;) {
		source = &matching->coverage->sources.items[at];
		if (!source_paths_share_their_ends(source->path, span_of(file->name)))
			continue;
		struct candidate next = compare(matching, file, local, source);
		if (next.likeness >= best.likeness) {
			*rival = best;
			best = next;
		}
	}
	return best;
}

static struct span suffix_of(struct span path)
{
	struct span name = file_name_of(path);
	const char *dot = span_find_last(name, '.');
	return span_from(name, dot ? (size_t)(dot - name.data) : name.size);
}

static bool is_source_file(const struct matching *matching, const char *name)
{
	static const char *const compiled[] = {".c",  ".h",   ".cc",  ".cpp",   ".cxx", ".c++",
	                                       ".hh", ".hpp", ".hxx", ".inl",   ".ipp", ".tcc",
	                                       ".m",  ".mm",  ".rs",  ".swift", ".cu",  ".f90"};
	struct span suffix = suffix_of(span_of(name));
	for (size_t i = 0; i < COUNT_OF(compiled); i++)
		if (span_equal_in_any_case(suffix, span_of(compiled[i])))
			return true;
	return suffix.size &&
	       table_get(&matching->suffixes, table_key_of_bytes(suffix)) != TABLE_ABSENT;
}

static bool match_file(struct matching *matching, struct patch_file *file, struct error *err)
{
	const struct source_rules *rules = &matching->build->options->rules;
	CLEANUP(buffer_free) struct buffer local_path = {0};
	source_path_put_joined(&local_path, span_of(rules->root), span_of(file->name));
	struct os_status local;
	os_status_of(buffer_string(&local_path), &local);

	struct candidate rival = {0}, best = find_source(matching, file, &local, &rival);
	if (best.misfit)
		return error_set(
			err, ERROR_INCOMPATIBLE,
			"it does not fit %s:%u; the sources must be those after the change",
			coverage_source_place(best.source), best.misfit);
	if (best.likeness && rival.likeness == best.likeness)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "its %s could be %s or %s; give the checkout's folder as "
		                 "--source-root, and if the build was elsewhere, -path-equivalence",
		                 file->name, best.source->path.data, rival.source->path.data);
	if (best.likeness) {
		file->source = best.source;
		line_ranges_join(&best.source->changed, &file->changed);
		if (best.likeness == UNREADABLE)
			*vector_push(&matching->unchecked) = best.source->path;
		if (best.likeness == SAME_FILE && best.source->built_ns &&
		    local.modified_ns > best.source->built_ns)
			*vector_push(&matching->edited_since_build) = span_of(file->name);
		matching->knows_a_source = true;
	} else if (file->changed.count && is_source_file(matching, file->name) &&
	           source_rules_keep(rules, buffer_span(&local_path)) &&
	           !llvm_patterns_match(&matching->build->ignored_sources,
	                                buffer_string(&local_path))) {
		*vector_push(&matching->coverage->unmeasured) =
			arena_copy_span(&matching->coverage->arena, span_of(file->name));
		matching->knows_a_source |= local.type != OS_NO_FILE;
	}
	return true;
}

static void warn_of_doubts(const struct matching *matching)
{
	const struct build *build = matching->build;
	build_warn_of_paths(build, &matching->unchecked,
	                    "the patch was not checked against sources that cannot be read "
	                    "(-path-equivalence says where they are)");
	build_warn_of_paths(build, &matching->edited_since_build,
	                    "the counts may be from before the patch, as these sources are newer "
	                    "than their build");
	for (size_t i = 0; i < matching->coverage->unmeasured.count; i++)
		context_warn(build->context, WARNING_GENERAL,
		             matching->coverage->unmeasured.items[i].data,
		             "the patch changes it, but it has no coverage data");
	if (!coverage_totals(matching->coverage, true).of[MEASURE_LINES].total)
		context_warn(build->context, WARNING_NOTE, NULL,
		             "the patch changes no code that is measured");
}

static bool match_patch(const struct build *build, struct coverage *coverage, struct patch *patch,
                        struct error *err)
{
	struct matching matching = {build, coverage};
	for (uint32_t i = 0; i < coverage->sources.count; i++) {
		struct span name = file_name_of(coverage->sources.items[i].path);
		table_add(&matching.by_file_name, table_key_of_bytes(name), i);
		table_intern(&matching.suffixes, table_key_of_bytes(suffix_of(name)), i);
	}
	for (size_t i = 0; i < patch->files.count && !err->code; i++)
		if (patch->files.items[i].name)
			match_file(&matching, &patch->files.items[i], err);
	if (coverage->unmeasured.count && !matching.knows_a_source)
		error_set(
			err, ERROR_INCOMPATIBLE,
			"it does not fit the sources: %s is neither in the coverage nor below %s; "
			"give the checkout's folder as --source-root",
			coverage->unmeasured.items[0].data, build->options->rules.root);
	if (!err->code)
		warn_of_doubts(&matching);
	coverage->has_patch = true;
	table_free(&matching.by_file_name);
	table_free(&matching.suffixes);
	vector_free(&matching.unchecked);
	vector_free(&matching.edited_since_build);
	return !err->code;
}

static bool compare_with_baseline(const struct build *build, struct coverage *coverage,
                                  const struct patch *patch, struct error *err)
{
	struct merge_source file = {build->options->baseline, 1};
	struct merge_tally tally = {.purpose = TALLY_FOR_REPORT};
	CLEANUP(coverage_sum_free) struct coverage_sum baseline = {&build->options->rules};
	if (!tracefiles_add(&baseline, &file, 1, &tally, build->context, err))
		return false;
	coverage_sum_finish(&baseline);
	build_drop_ignored_sources(build, &baseline.coverage);
	CLEANUP(vector_free) span_list unmatched = {0};
	if (!coverage_compare(coverage, &baseline.coverage, patch, &unmatched))
		return error_about(
			err, file.path, ERROR_INCOMPATIBLE,
			"this baseline has none of the sources, such as %s; if it was made in "
			"another "
			"folder, give --prefix-map",
			coverage->sources.items[0].path.data);
	build_warn_of_paths(
		build, &unmatched,
		"without --patch, lost lines cannot be told in sources that have changed "
		"since the baseline");
	return true;
}

bool build_mark_changes(const struct build *build, struct coverage *coverage, struct error *err)
{
	const struct build_options *options = build->options;
	CLEANUP(input_close) struct input in = {0};
	CLEANUP(patch_free) struct patch patch = {0};
	if (options->patch &&
	    !(input_open(&in, options->patch, err) && patch_read(in.bytes, &patch, err) &&
	      match_patch(build, coverage, &patch, err)))
		return error_in_file(err, options->patch);
	return !options->baseline ||
	       compare_with_baseline(build, coverage, options->patch ? &patch : NULL, err);
}
