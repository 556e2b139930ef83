#include "pipeline/kinds.h"

#include "format/encoding.h"
#include "io/path.h"
#include "pipeline/coverage/tracefile.h"
#include "pipeline/gcda/gcda.h"
#include "pipeline/instr/instr.h"
#include "pipeline/sample/sample.h"

static struct job *new_instr_job(const struct kind_options *options, const struct context *context,
                                 struct error *err)
{
	const struct instr_job_options chosen = {
		INSTR_JOB_DEFAULTS,
		.release = llvm_release(options->llvm),
		.text = options->text,
		.sparse = options->sparse,
		.memprof = {.binary = options->binary, .only_checks = options->only_checks},
	};
	return instr_job_new(&chosen, context, err);
}

static struct job *new_sample_job(const struct kind_options *options, const struct context *context,
                                  struct error *err)
{
	const struct sample_job_options chosen = {
		.read = {.binary = options->binary, .only_checks = options->only_checks},
		.write.llvm = options->llvm,
		.write.encoding =
			options->text ? SAMPLE_TEXT : sample_default_encoding(options->llvm),
	};
	return sample_job_new(&chosen, context, err);
}

static struct job *new_gcda_job(const struct kind_options *options, const struct context *context,
                                struct error *err)
{
	(void)err;
	return gcda_job_new(context, options->only_checks);
}

static struct job *new_tracefile_job(const struct kind_options *options,
                                     const struct context *context, struct error *err)
{
	return tracefile_job_new(
		&(struct tracefile_job_options){.only_checks = options->only_checks}, context, err);
}

static bool load_tracefile_view(struct view *view, const struct view_request *request,
                                const struct context *context, struct error *err)
{
	(void)view, (void)request, (void)context;
	return tracefiles_refuse_view(err);
}

const struct kind_row kind_rows[KIND_COUNT] = {
	[KIND_INSTR] = {{".profraw", ".profdata", ".proftext"}, new_instr_job, instr_view_load},
	[KIND_SAMPLE] = {{".afdo"}, new_sample_job, sample_view_load},
	// These may be merged with instrumentation profiles, so they share their job.
	[KIND_MEMPROF] = {{".memprofraw", ".memprofdata"}, new_instr_job, memprof_view_load},
	[KIND_GCDA] = {{".gcda"}, new_gcda_job, gcda_view_load, gcda_merge_folders},
	[KIND_COVERAGE] = {{".info", ".lcov"}, new_tracefile_job, load_tracefile_view},
};

static bool indexes_only_memprof(struct span bytes)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct indexed_table table = {0};
	struct instr_file file = {0};
	struct error left_to_the_reader = {0};
	return instr_indexed_open(bytes, &arena, &table, &file, &left_to_the_reader) &&
	       file.memprof_offset && !table.num_entries;
}

enum profile_kind kind_of_content(struct span bytes)
{
	enum encoding encoding = detect_encoding(bytes);
	if (encoding == ENCODING_INSTR_INDEXED && indexes_only_memprof(bytes))
		return KIND_MEMPROF;
	return detect_kind(encoding);
}

enum profile_kind kind_of_name(const char *path)
{
	struct span name = span_of(path);
	if (span_ends_with(name, span_of(".gz")))
		name.size -= strlen(".gz");
	else if (span_ends_with(name, span_of(".zst")))
		name.size -= strlen(".zst");
	// Some jobs put a process id after the suffix.
	while (name.size && strchr("0123456789.-_", name.data[name.size - 1]))
		name.size--;
	for (enum profile_kind kind = 0; kind < KIND_COUNT; kind++) {
		const char *const *suffixes = kind_rows[kind].suffixes;
		for (size_t i = 0; i < COUNT_OF(kind_rows->suffixes) && suffixes[i]; i++)
			if (span_ends_with(name, span_of(suffixes[i])))
				return kind;
	}
	return KIND_UNKNOWN;
}

static bool holds_only_notes(const char *folder)
{
	CLEANUP(arena_free) struct arena arena = {0};
	CLEANUP(vector_free) walk_files files = {0};
	walk_folder(folder, &arena, &files, &(struct error){0});
	bool has_notes = false;
	for (size_t i = 0; i < files.count; i++) {
		enum profile_kind kind = kind_of_name(files.items[i].path);
		if (kind && kind != KIND_COVERAGE)
			return false;
		has_notes |= span_ends_with(span_of(files.items[i].path), span_of(".gcno"));
	}
	return has_notes;
}

enum profile_kind kind_of_build(const char *path)
{
	enum os_file_type type = os_type_of(path);
	if (type == OS_FOLDER ? holds_only_notes(path)
	                      : span_ends_with(span_of(path), span_of(".gcno")))
		return KIND_GCDA;
	CLEANUP(input_close) struct input in = {0};
	bool is_object = type == OS_REGULAR && input_open_verbatim(&in, path, &(struct error){0}) &&
	                 object_format_of(in.bytes) && !kind_of_content(in.bytes);
	return is_object ? KIND_INSTR : KIND_UNKNOWN;
}

// GCC finds its files by name, so in a folder no others count.
static bool is_gcda_in_folder(const struct merge_source *file)
{
	return file->relative && span_ends_with(span_of(file->relative), span_of(".gcda"));
}

static const struct merge_source *first_gcda_in_folder(const struct sources *sources)
{
	for (size_t i = 0; i < sources->files.count; i++)
		if (is_gcda_in_folder(&sources->files.items[i]))
			return &sources->files.items[i];
	return NULL;
}

// Build folders hold YAML of many other sorts.
static bool is_other_yaml(struct span bytes)
{
	return detect_encoding(bytes) == ENCODING_MEMPROF_YAML &&
	       !span_contains(bytes, span_of("HeapProfileRecords")) &&
	       !span_contains(bytes, span_of("DataAccessProfiles"));
}

struct screening {
	struct sources *sources;
	bool has_gcda, opens_files;
	enum encoding *encodings; // Of each file that was opened.
	size_t passed_over;
	const char *example;
};

static void find_kind_in_folder(void *shared, size_t index)
{
	const struct screening *screening = shared;
	struct merge_source *file = &screening->sources->files.items[index];
	if (!file->relative || (file->kind = kind_of_name(file->path)) || !screening->opens_files)
		return;
	CLEANUP(input_close) struct input in = {0};
	struct error err = {0};
	if (merge_source_open(file, &in, &err) && !is_other_yaml(in.bytes))
		file->kind = kind_of_content(in.bytes);
	else if (err.code == ERROR_IO && !screening->has_gcda)
		file->kind = KIND_INSTR; // It may be a run, so let the reader report it.
	screening->encodings[index] = err.code ? ENCODING_UNKNOWN : detect_encoding(in.bytes);
}

// A perf.data among profiles of another kind was left there by other work.
static void forget_stray_recordings(const struct screening *screening, enum profile_kind asked)
{
	struct merge_source *files = screening->sources->files.items;
	size_t count = screening->sources->files.count;
	bool are_stray = asked && asked != KIND_SAMPLE;
	for (size_t i = 0; !asked && i < count; i++)
		are_stray |= files[i].kind && files[i].kind != KIND_SAMPLE;
	for (size_t i = 0; are_stray && i < count; i++)
		if (screening->encodings[i] == ENCODING_PERF)
			files[i].kind = KIND_UNKNOWN;
}

static uint64_t key_of_suffix(const char *path)
{
	const char *dot = strrchr(path_file_name(path), '.');
	return table_key_of_bytes(span_of(dot ? dot : ""));
}

// Where all runs have a suffix of the user's own, or none, an empty file with it is a killed run.
static void find_empty_runs(const struct screening *screening)
{
	struct merge_source *files = screening->sources->files.items;
	size_t count = screening->sources->files.count;
	CLEANUP(table_free) struct table kinds = {0};
	for (size_t i = 0; i < count; i++) {
		if (files[i].kind && !screening->encodings[i])
			return; // It is known by its name.
		if (files[i].kind)
			table_intern(&kinds, key_of_suffix(files[i].path), files[i].kind);
	}
	for (size_t i = 0; i < count; i++) {
		if (screening->encodings[i] != ENCODING_EMPTY)
			continue;
		uint32_t kind = table_get(&kinds, key_of_suffix(files[i].path));
		files[i].kind = kind == TABLE_ABSENT ? KIND_UNKNOWN : (enum profile_kind)kind;
	}
}

static bool may_be_input(void *state, const struct merge_source *file)
{
	struct screening *screening = state;
	if (!file->relative || file->kind || screening->sources->includes.count)
		return true;
	if (path_file_name(file->path)[0] != '.' && !screening->passed_over++)
		screening->example = file->path;
	return false;
}

void sources_keep_profiles(struct sources *sources, enum profile_kind asked,
                           const struct context *context)
{
	CLEANUP(memory_release)
	enum encoding *encodings = memory_zeroed(sources->files.count, sizeof *encodings);
	struct screening screening = {sources, first_gcda_in_folder(sources), asked != KIND_GCDA,
	                              encodings};
	pool_for(context->pool, sources->files.count, find_kind_in_folder, &screening);
	forget_stray_recordings(&screening, asked);
	find_empty_runs(&screening);
	sources_filter(sources, may_be_input, &screening);
	// A folder with .gcda files is a build folder, so other files are expected in it.
	if (screening.passed_over && !screening.has_gcda && asked != KIND_GCDA)
		context_warn(context, WARNING_NOTE, NULL, "passed over %zu %s %s",
		             screening.passed_over,
		             screening.passed_over == 1 ? "file that is no profile:"
		                                        : "files that are no profiles, such as",
		             screening.example);
}

// The file stays open, unless it is of no known kind and can be read again.
static enum profile_kind open_for_kind(struct sources *sources, struct merge_source *file)
{
	sources_open_early(sources, file);
	if (!file->opened)
		return KIND_UNKNOWN;
	enum profile_kind kind = kind_of_content(file->opened->bytes);
	if (!kind && !file->opened->is_stream) {
		input_close(file->opened);
		file->opened = NULL;
	}
	return kind;
}

static bool check_only_gcda(const struct sources *sources, const struct merge_source *gcda,
                            struct error *err)
{
	for (size_t i = 0; i < sources->files.count; i++) {
		const struct merge_source *file = &sources->files.items[i];
		if (file->kind && file->kind != KIND_GCDA)
			return error_set(err, ERROR_INCOMPATIBLE,
			                 "the folders hold two kinds of profile, %s and %s; choose "
			                 "with --gcda, --instr, --sample or --memory",
			                 gcda->path, file->path);
	}
	return true;
}

struct choice {
	enum profile_kind kind;
	const struct context *context;
};

static bool is_of_choice(void *state, const struct merge_source *file)
{
	const struct choice *choice = state;
	if (choice->kind != KIND_GCDA)
		return !is_gcda_in_folder(file);
	if (file->kind == KIND_GCDA && !is_gcda_in_folder(file))
		context_warn(choice->context, WARNING_GENERAL, file->path,
		             "left out, as its name does not end in .gcda");
	return !file->relative || is_gcda_in_folder(file);
}

static bool is_no_tracefile_in_folder(void *state, const struct merge_source *file)
{
	if (file->kind == KIND_COVERAGE)
		context_warn(state, WARNING_NOTE, file->path,
		             "passed over, as it is a tracefile among other profiles");
	return file->kind != KIND_COVERAGE;
}

// A tracefile beside runs is the report of an earlier job, and no input.
static void drop_tracefiles_beside_runs(struct sources *sources, enum profile_kind asked,
                                        struct context context)
{
	bool has_runs = asked != KIND_UNKNOWN;
	for (size_t i = 0; i < sources->files.count; i++)
		has_runs |= sources->files.items[i].kind &&
		            sources->files.items[i].kind != KIND_COVERAGE;
	if (has_runs && asked != KIND_COVERAGE)
		sources_filter(sources, is_no_tracefile_in_folder, &context);
}

enum profile_kind sources_settle_kind(struct sources *sources, enum profile_kind asked,
                                      const struct context *context, struct error *err)
{
	sources_keep_profiles(sources, asked, context);
	drop_tracefiles_beside_runs(sources, asked, *context);
	const struct merge_source *gcda = asked ? NULL : first_gcda_in_folder(sources);
	if (gcda && !check_only_gcda(sources, gcda, err))
		return KIND_UNKNOWN;
	struct choice choice = {gcda ? KIND_GCDA : asked, context};
	for (size_t i = 0; !choice.kind && i < sources->files.count; i++)
		choice.kind = open_for_kind(sources, &sources->files.items[i]);
	// Empty files have only their names to tell. LLVM's own are taken as llvm-profdata does.
	for (size_t i = 0; !choice.kind && i < sources->files.count; i++) {
		enum profile_kind named = kind_of_name(sources->files.items[i].path);
		choice.kind = named == KIND_SAMPLE ? KIND_INSTR : named;
	}
	sources_filter(sources, is_of_choice, &choice);
	return choice.kind ? choice.kind : KIND_INSTR;
}
