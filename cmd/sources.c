#include "sources.h"

#include "format/encoding.h"
#include "io/path.h"
#include "io/text.h"
#include "io/walk.h"
#include <errno.h>
#include <fnmatch.h>

struct sources sources_new(struct call *call)
{
	return (struct sources){.arena = &call->arena};
}

void sources_free(struct sources *sources)
{
	for (size_t i = 0; i < sources->files.count; i++)
		if (sources->files.items[i].opened)
			input_close(sources->files.items[i].opened);
	vector_free(&sources->roots);
	vector_free(&sources->files);
}

void sources_filter(struct sources *sources, size_t first,
                    bool (*keeps)(void *state, const struct merge_source *file), void *state)
{
	struct merge_source *files = sources->files.items;
	size_t kept = first;
	for (size_t i = first; i < sources->files.count; i++) {
		if (keeps(state, &files[i]))
			files[kept++] = files[i];
		else if (files[i].opened)
			input_close(files[i].opened);
	}
	sources->files.count = kept;
}

// A pattern with a slash is matched against the path below the folder, any other against the name.
static bool is_included(const word_list *includes, const char *relative)
{
	if (!includes || !includes->count)
		return true;
	const char *name = path_file_name(relative);
	for (size_t i = 0; i < includes->count; i++)
		if (!fnmatch(includes->items[i], strchr(includes->items[i], '/') ? relative : name,
		             0))
			return true;
	return false;
}

bool sources_add(struct sources *sources, const char *path, uint64_t weight, struct error *err)
{
	struct stat status = {0};
	if (strcmp(path, "-") != 0 && stat(path, &status) &&
	    !(sources->takes_missing && errno == ENOENT))
		return error_from_errno(err, path, "open");
	struct merge_source file = {.path = path, .weight = weight, .root = sources->roots.count};
	*vector_push(&sources->roots) = (struct source_root){path, weight, S_ISDIR(status.st_mode)};
	if (!S_ISDIR(status.st_mode)) {
		file.size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
		*vector_push(&sources->files) = file;
		return true;
	}
	CLEANUP(vector_free) walk_files found = {0};
	if (!walk_folder(path, sources->arena, &found, err))
		return false;
	for (size_t i = 0; i < found.count; i++) {
		file.path = found.items[i].path;
		file.relative = found.items[i].relative;
		if (is_included(sources->includes, file.relative))
			*vector_push(&sources->files) = file;
	}
	return true;
}

bool sources_add_operands(struct sources *sources, const struct call *call, struct error *err)
{
	for (size_t i = 0; i < call->operands.count; i++)
		if (!sources_add(sources, call->operands.items[i], 1, err))
			return false;
	return true;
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
	for (struct span line; lines_next(&lines, &line);) {
		line = span_trim(line);
		if (line.size && line.data[0] != '#')
			add_list_line(sources, line, lines.number, err);
	}
	return !err->code || error_in_file(err, list);
}

bool sources_is_gcda_in_folder(const struct merge_source *file)
{
	return file->relative && span_ends_with(span_of(file->relative), span_of(".gcda"));
}

// What was opened is kept, since a pipe cannot be read twice. Files of no known kind are not.
static enum profile_kind kind_of_file(struct sources *sources, struct merge_source *file)
{
	struct input in;
	struct error err = {0};
	bool opened = input_open_screened(&in, file->path, detect_may_be_profile, &err);
	enum profile_kind kind = opened ? detect_kind(detect_encoding(in.bytes)) : KIND_UNKNOWN;
	if (opened && (kind || in.is_stream)) {
		file->opened = arena_copy(sources->arena, &in, 1, sizeof in);
		return kind;
	}
	if (!opened)
		file->failure = arena_copy(sources->arena, &err, 1, sizeof err);
	input_close(&in);
	return KIND_UNKNOWN;
}

static bool belongs_to_gcda_merge(void *unused, const struct merge_source *file)
{
	(void)unused;
	return !file->relative || sources_is_gcda_in_folder(file);
}

enum profile_kind sources_settle_kind(struct sources *sources, enum profile_kind asked)
{
	enum profile_kind kind = asked;
	struct merge_source *files = sources->files.items;
	for (size_t i = 0; !kind && i < sources->files.count; i++)
		kind = sources_is_gcda_in_folder(&files[i]) ? KIND_GCDA : KIND_UNKNOWN;
	for (size_t i = 0; !kind && i < sources->files.count; i++)
		kind = kind_of_file(sources, &files[i]);
	if (kind != KIND_GCDA)
		return kind ? kind : KIND_INSTR;
	sources_filter(sources, 0, belongs_to_gcda_merge, NULL);
	return kind;
}
