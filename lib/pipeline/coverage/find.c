#include "pipeline/coverage/internal.h"

#include "format/encoding.h"
#include "io/path.h"
#include "io/text.h"
#include "reader/coverage/mapping.h"

#define HEAD_SIZE 256

// What build tools compile, with the project's flags, only to learn about the compiler.
static const char *const probes[] = {
	"*/CMakeFiles/[0-9]*/CompilerId*",
	"*/CMakeFiles/[0-9]*/CMakeDetermineCompilerABI_*",
	"*/CMakeFiles/CMakeScratch/*",
	"*/meson-private/*",
	"*[-/]conftest.gc[nd][oa]",
	"*/build/*/build-script-*",
	"*/build/*/build_script_*-????????????????*",
};

static const struct {
	const char *suffix;
	enum found_type type;
} suffixes[] = {
	{".gcno", FOUND_NOTES},
	{".gcda", FOUND_COUNTS},
	// A program has what it uses of these.
	{".o", FOUND_NOTHING},
	{".obj", FOUND_NOTHING},
	{".rlib", FOUND_NOTHING},
};

static enum found_type type_of_kind(enum profile_kind kind)
{
	return kind == KIND_INSTR      ? FOUND_PROFILE
	       : kind == KIND_COVERAGE ? FOUND_TRACEFILE
	                               : FOUND_NOTHING;
}

static bool type_by_name(const char *path, enum found_type *type)
{
	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		*type = suffixes[i].type;
		if (span_ends_with(span_of(path), span_of(suffixes[i].suffix)))
			return true;
	}
	*type = type_of_kind(kind_of_name(path));
	return *type;
}

static struct span read_head(const char *path, char head[HEAD_SIZE], struct error *err)
{
	int fd = os_open(path, OS_READ_NO_WAIT);
	ptrdiff_t size = fd < 0 ? -1 : os_read(fd, head, HEAD_SIZE);
	if (size < 0)
		error_from_errno(err, path, "read");
	if (fd >= 0)
		os_close(fd);
	return (struct span){head, size < 0 ? 0 : (size_t)size};
}

// Test data may hold anything, so a damaged object counts only if it looks like one of ours.
static bool is_program_with_mapping(const char *path)
{
	CLEANUP(object_file_close) struct object_file file = {0};
	struct error err = {0};
	if (!object_file_open(&file, path, OBJECT_ANY_ARCH, &err))
		return file.inputs.count &&
		       span_contains(file.inputs.items[0].bytes, span_of("__llvm_profile_"));
	bool is_archive = object_format_of(file.inputs.items[0].bytes) == OBJECT_ARCHIVE;
	for (size_t i = 0; i < file.objects.count; i++)
		if ((is_archive || file.objects.items[i].is_linked) &&
		    mapping_is_in(&file.objects.items[i]))
			return true;
	return false;
}

static enum found_type type_in_folder(const char *path, struct error *err)
{
	enum found_type type;
	if (type_by_name(path, &type))
		return type;
	char bytes[HEAD_SIZE];
	struct span head = read_head(path, bytes, err);
	if (object_format_of(head))
		return is_program_with_mapping(path) ? FOUND_OBJECT : FOUND_NOTHING;
	enum encoding encoding = detect_encoding(text_without_bom(head));
	// Too much else looks like the start of a text profile.
	return encoding == ENCODING_INSTR_TEXT ? FOUND_NOTHING
	                                       : type_of_kind(detect_kind(encoding));
}

bool build_takes(const char *path)
{
	enum os_file_type file_type = os_type_of(path);
	enum found_type type;
	if (file_type != OS_REGULAR)
		return file_type != OS_NO_FILE || !strcmp(path, "-");
	if (type_by_name(path, &type))
		return type != FOUND_NOTHING && type != FOUND_PROFILE;
	char head[HEAD_SIZE];
	struct error err = {0};
	if (object_format_of(read_head(path, head, &err)))
		return false;
	CLEANUP(input_close) struct input in = {0};
	return input_open_screened(&in, path, detect_is_profile, &err) &&
	       detect_encoding(in.bytes) == ENCODING_TRACEFILE;
}

// What is not known is taken for a tracefile, whose reader then says what it is.
static enum found_type type_of_named(struct build *build, struct merge_source *file,
                                     struct error *err)
{
	enum found_type type;
	char head[HEAD_SIZE];
	if (type_by_name(file->path, &type))
		return type ? type : FOUND_OBJECT;
	if (file->status.type == OS_REGULAR && object_format_of(read_head(file->path, head, err)))
		return FOUND_OBJECT;
	struct input in = {0};
	if (!merge_source_open(file, &in, err))
		return FOUND_NOTHING;
	file->opened = arena_copy(build->arena, &in, 1, sizeof in); // A pipe cannot be read twice.
	return kind_of_content(in.bytes) == KIND_INSTR ? FOUND_PROFILE : FOUND_TRACEFILE;
}

struct search {
	struct build *build;
	struct table seen; // Of file ids.
	uint64_t num_probes;
	span_list unreadable;

	// Of one folder.
	walk_files files;
	struct candidate {
		enum found_type type;
		bool is_unreadable;
		struct os_status status;
	} *candidates;
};

static bool is_new(struct search *search, const struct os_status *status)
{
	uint32_t next = (uint32_t)search->seen.count;
	return status->type != OS_REGULAR ||
	       table_intern(&search->seen, key_of_file(status), next) == next;
}

static void examine(void *shared, size_t begin, size_t end)
{
	const struct search *search = shared;
	for (size_t i = begin; i < end; i++) {
		struct candidate *candidate = &search->candidates[i];
		struct error err;
		err.code = ERROR_NONE;
		candidate->type = type_in_folder(search->files.items[i].path, &err);
		candidate->is_unreadable = err.code;
		if (candidate->type)
			os_status_of(search->files.items[i].path, &candidate->status);
	}
}

static bool is_probe(const struct walk_file *file)
{
	for (size_t i = 0; i < COUNT_OF(probes); i++)
		if (os_glob_matches(probes[i], file->relative - 1))
			return true;
	return false;
}

// Cargo's build scripts leave runs.
static void note_probe_id(struct build *build, const char *path)
{
	CLEANUP(object_file_close) struct object_file file = {0};
	if (object_file_open(&file, path, OBJECT_ANY_ARCH, &(struct error){0}) &&
	    file.objects.count && file.objects.items->build_id.size)
		table_intern(&build->probe_ids, table_key_of_bytes(file.objects.items->build_id),
		             0);
}

// A tracefile beside a build or its runs is the report of an earlier job.
static void keep_candidates(struct search *search, size_t root)
{
	struct build *build = search->build;
	size_t earlier_tracefiles = build->found[FOUND_TRACEFILE].count;
	bool has_parts = false, has_other_parts = false;
	for (size_t i = 0; i < search->files.count; i++) {
		const struct walk_file *file = &search->files.items[i];
		const struct candidate *candidate = &search->candidates[i];
		if (!sources_includes(&build->options->includes, file->relative))
			continue;
		if (candidate->is_unreadable)
			*vector_push(&search->unreadable) = span_of(file->path);
		if (!candidate->type)
			continue;
		if (is_probe(file)) {
			search->num_probes++;
			if (candidate->type == FOUND_OBJECT)
				note_probe_id(build, file->path);
			continue;
		}
		has_parts = true;
		has_other_parts |= candidate->type != FOUND_TRACEFILE;
		if (is_new(search, &candidate->status))
			*vector_push(&build->found[candidate->type]) =
				(struct merge_source){file->path,
			                              1,
			                              candidate->status.size,
			                              .relative = file->relative,
			                              .root = root,
			                              .status = candidate->status};
	}
	if (!has_parts && build->options->inputs.count > 1)
		context_warn(build->context, WARNING_GENERAL, build->options->inputs.items[root],
		             "this folder holds no coverage data");
	found_list *tracefiles = &build->found[FOUND_TRACEFILE];
	if (!has_other_parts || tracefiles->count == earlier_tracefiles)
		return;
	context_warn(build->context, WARNING_NOTE, NULL,
	             "passed over %s%s, which may be left from an earlier run; name a tracefile to "
	             "have it count",
	             tracefiles->items[earlier_tracefiles].path,
	             tracefiles->count > earlier_tracefiles + 1 ? " and other tracefiles" : "");
	tracefiles->count = earlier_tracefiles;
}

static bool search_folder(struct search *search, size_t root, struct error *err)
{
	struct build *build = search->build;
	search->files.count = 0;
	if (!walk_build_folder(build->options->inputs.items[root], build->arena, &search->files,
	                       err))
		return false;
	CLEANUP(memory_release)
	struct candidate *candidates = memory_zeroed(search->files.count, sizeof *candidates);
	search->candidates = candidates;
	pool_for_ranges(build->context->pool, search->files.count, 8, examine, search);
	keep_candidates(search, root);
	return true;
}

static bool add_named(struct search *search, size_t root, struct error *err)
{
	struct merge_source file = {search->build->options->inputs.items[root], 1, .root = root};
	if (strcmp(file.path, "-") != 0 && !os_status_of(file.path, &file.status))
		return error_from_errno(err, file.path, "open");
	if (file.status.type == OS_FOLDER || !is_new(search, &file.status))
		return true;
	file.size = file.status.size;
	enum found_type type = type_of_named(search->build, &file, err);
	*vector_push(&search->build->found[type]) = file;
	return !err->code;
}

bool build_find(struct build *build, struct error *err)
{
	const struct build_options *options = build->options;
	struct search search = {build};
	// Named files come first, so that they count even if a folder would pass them over.
	for (size_t i = 0; i < options->inputs.count && !err->code; i++)
		add_named(&search, i, err);
	for (size_t i = 0; i < options->own_files.count; i++) {
		struct os_status status;
		if (os_status_of(options->own_files.items[i], &status))
			is_new(&search, &status);
	}
	for (size_t i = 0; i < options->inputs.count && !err->code; i++)
		if (os_type_of(options->inputs.items[i]) == OS_FOLDER)
			search_folder(&search, i, err);
	build_count(build, search.num_probes, "build tool's probe (left out)",
	            "build tools' probes (left out)");
	build_warn_of_paths(build, &search.unreadable,
	                    "these files cannot be read, and do not count");
	table_free(&search.seen);
	vector_free(&search.files);
	vector_free(&search.unreadable);
	return !err->code;
}
