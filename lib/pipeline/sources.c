#include "pipeline/sources.h"

#include "base/stats.h"
#include "format/encoding.h"
#include "io/path.h"
#include "io/text.h"
#include <errno.h>

#define PIECE_PATHS ((size_t)2)
#define MOST_PIECES 256

void sources_free(struct sources *sources)
{
	for (size_t i = 0; i < sources->files.count; i++)
		if (sources->files.items[i].opened)
			input_close(sources->files.items[i].opened);
	vector_free(&sources->roots);
	vector_free(&sources->files);
}

void sources_filter(struct sources *sources,
                    bool (*keeps)(void *state, const struct merge_source *file), void *state)
{
	struct merge_source *files = sources->files.items;
	size_t kept = 0;
	for (size_t i = 0; i < sources->files.count; i++) {
		if (keeps(state, &files[i]))
			files[kept++] = files[i];
		else if (files[i].opened)
			input_close(files[i].opened);
	}
	sources->files.count = kept;
}

bool sources_includes(const word_list *includes, const char *relative)
{
	for (size_t i = 0; i < includes->count; i++) {
		const char *pattern = includes->items[i];
		if (os_glob_matches(pattern,
		                    strchr(pattern, '/') ? relative : path_file_name(relative)))
			return true;
	}
	return !includes->count;
}

// If inner lies below outer, puts its path from there, with a slash at the end.
static void put_path_below(const char *outer, const char *inner, struct buffer *relative)
{
	CLEANUP(memory_release) char *real_outer = os_real_path(outer);
	CLEANUP(memory_release) char *real_inner = os_real_path(inner);
	if (!real_outer || !real_inner)
		return;
	CLEANUP(buffer_free) struct buffer prefix = {0};
	path_put_folder(&prefix, real_outer);
	if (span_starts_with(span_of(real_inner), buffer_span(&prefix)))
		path_put_folder(relative, real_inner + prefix.size);
}

// It also notes the size, to save the driver the same call.
static bool is_same_file(struct merge_source *file, const struct os_status *other)
{
	struct os_status status;
	os_status_of(file->path, &status);
	file->size = status.size;
	return os_same_file(status.id, other->id);
}

static bool add_folder(struct sources *sources, struct merge_source folder, struct error *err)
{
	CLEANUP(vector_free) walk_files found = {0};
	if (!walk_folder(folder.path, sources->arena, &found, err))
		return false;
	struct os_status output = {0};
	CLEANUP(buffer_free) struct buffer output_folder = {0};
	if (sources->output && os_status_of(sources->output, &output) && output.type == OS_FOLDER)
		put_path_below(folder.path, sources->output, &output_folder);
	for (size_t i = 0; i < found.count; i++) {
		struct merge_source file = folder;
		file.path = found.items[i].path;
		file.relative = found.items[i].relative;
		bool is_output = output_folder.size ? span_starts_with(span_of(file.relative),
		                                                       buffer_span(&output_folder))
		                                    : output.type == OS_REGULAR &&
		                                              is_same_file(&file, &output);
		sources->met_output |= is_output;
		if (!is_output && sources_includes(&sources->includes, file.relative))
			*vector_push(&sources->files) = file;
	}
	return true;
}

bool sources_add(struct sources *sources, const char *path, uint64_t weight, struct error *err)
{
	struct os_status status = {0};
	if (strcmp(path, "-") != 0 && !os_status_of(path, &status) &&
	    !(sources->takes_missing && errno == ENOENT))
		return error_from_errno(err, path, "open");
	struct merge_source file = {.path = path, .weight = weight, .root = sources->roots.count};
	*vector_push(&sources->roots) =
		(struct source_root){path, weight, status.type == OS_FOLDER};
	if (status.type == OS_FOLDER)
		return add_folder(sources, file, err);
	file.size = status.type == OS_REGULAR ? status.size : 0;
	*vector_push(&sources->files) = file;
	return true;
}

// A run of the paths, which one thread lists into sources of its own.
struct piece {
	struct sources sources;
	struct arena arena;
	word_list paths;
	struct error err;
};

static void add_piece(void *pieces, size_t index)
{
	struct piece *piece = (struct piece *)pieces + index;
	for (size_t i = 0; i < piece->paths.count && !piece->err.code; i++)
		sources_add(&piece->sources, piece->paths.items[i], 1, &piece->err);
}

static void join_piece(struct sources *sources, struct piece *piece)
{
	for (size_t i = 0; i < piece->sources.files.count; i++) {
		piece->sources.files.items[i].root += sources->roots.count;
		*vector_push(&sources->files) = piece->sources.files.items[i];
	}
	for (size_t i = 0; i < piece->sources.roots.count; i++)
		*vector_push(&sources->roots) = piece->sources.roots.items[i];
	sources->met_output |= piece->sources.met_output;
	arena_adopt(sources->arena, &piece->arena);
	sources_free(&piece->sources);
}

bool sources_add_all(struct sources *sources, const word_list *paths, struct error *err)
{
	size_t each = MAX(PIECE_PATHS, paths->count / MOST_PIECES),
	       count = divide_up(paths->count, each);
	CLEANUP(memory_release) struct piece *pieces = memory_zeroed(count, sizeof *pieces);
	for (size_t i = 0; i < count; i++) {
		pieces[i].sources = (struct sources){.arena = &pieces[i].arena,
		                                     .includes = sources->includes,
		                                     .output = sources->output,
		                                     .takes_missing = sources->takes_missing};
		pieces[i].paths =
			(word_list){paths->items + i * each, MIN(each, paths->count - i * each)};
	}
	pool_for(sources->pool, count, add_piece, pieces);
	for (size_t i = 0; i < count; i++) {
		join_piece(sources, &pieces[i]);
		if (pieces[i].err.code)
			error_copy(err, &pieces[i].err);
	}
	return !err->code;
}

bool sources_add_weighted(struct sources *sources, const char *text, struct error *err)
{
	struct span path = span_of(text), number;
	uint64_t weight;
	if (!span_split(&path, ',', &number) || !span_to_decimal(number, &weight) || !weight)
		return error_set(
			err, ERROR_USAGE,
			"--weighted-input takes WEIGHT,FILE with a weight of 1 or more, not '%s'",
			text);
	return sources_add(sources, path.data, weight, err);
}

static bool is_numeric(struct span text)
{
	for (size_t i = text.size > 1 && text.data[0] == '-'; i < text.size; i++)
		if (text.data[i] < '0' || text.data[i] > '9')
			return false;
	return text.size > 0;
}

static bool add_list_line(struct sources *sources, struct span line, uint64_t number,
                          struct error *err)
{
	struct span path = line, before;
	uint64_t weight = 1;
	if (!span_split(&path, ',', &before) || !is_numeric(span_trim(before)))
		path = line;
	else if (!span_to_decimal(span_trim(before), &weight) || !weight)
		return error_at_line(err, number,
		                     "a weight is a number from 1 to 2^64-1, not '%.*s'",
		                     SPAN_ARG(before));
	if (memchr(line.data, 0, line.size))
		return error_at_line(err, number, "a zero byte: this is no text file of paths");
	return sources_add(sources, arena_copy_span(sources->arena, span_trim(path)).data, weight,
	                   err);
}

bool sources_add_list(struct sources *sources, const char *list, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, list, err))
		return false;
	struct lines lines = lines_over(in.bytes, err);
	for (struct span line; lines_next_trimmed(&lines, &line);)
		add_list_line(sources, line, lines.number, err);
	return !err->code || error_in_file(err, list);
}

void sources_open_early(struct sources *sources, struct merge_source *file)
{
	struct input in = {0};
	struct error err = {0};
	if (merge_source_open(file, &in, &err)) {
		file->opened = arena_copy(sources->arena, &in, 1, sizeof in);
	} else {
		file->failure = arena_copy(sources->arena, &err, 1, sizeof err);
		input_close(&in);
	}
}

bool merge_source_open(struct merge_source *source, struct input *in, struct error *err)
{
	if (source->failure)
		return error_copy(err, source->failure);
	if (!source->opened)
		return input_open_screened(in, source->path, detect_is_profile, err);
	*in = *source->opened;
	*source->opened = (struct input){0};
	source->opened = NULL;
	return true;
}

void merge_source_record(struct merge_source *source, const struct input *in, struct error *err)
{
	input_is_intact(in, err);
	error_in_file(err, source->path);
	stats_add_bytes(PHASE_READ, in->disk_size);
	source->status = in->file;
	source->size = MAX(source->size, in->disk_size);
	if (err->code)
		source->outcome = SOURCE_SKIPPED;
	else
		source->outcome = detect_is_blank(in->bytes) ? SOURCE_EMPTY : SOURCE_WHOLE;
}
