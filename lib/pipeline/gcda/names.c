// names.c: names the functions of .gcda files from their .gcno files.
#include "pipeline/gcda/gcda.h"

#include "io/path.h"
#include "pipeline/notes/stem.h"
#include "reader/gcda/gcda.h"
#include "symbol/demangle.h"

struct naming {
	struct gcda_tree *tree;
	size_t num_folders;
	walk_files notes;
	struct table notes_by_name; // For each folder apart, as each may hold another build.
	struct buffer *failures;    // One for each object.
	struct arena arena;
};

static void naming_free(struct naming *naming)
{
	vector_free(&naming->notes);
	table_free(&naming->notes_by_name);
	arena_free(&naming->arena);
}

static struct span stem_of(const char *path)
{
	return (struct span){path, strlen(path) - SUFFIX_SIZE};
}

static uint64_t key_of(size_t folder, const char *path)
{
	return table_key_of_pair(folder, table_key_of_bytes(stem_name(stem_of(path))));
}

bool gcda_find_notes(const char *folder, struct arena *arena, walk_files *notes, struct error *err)
{
	CLEANUP(vector_free) walk_files found = {0};
	if (!walk_folder(folder, arena, &found, err))
		return false;
	size_t earlier = notes->count;
	for (size_t i = 0; i < found.count; i++)
		if (span_ends_with(span_of(found.items[i].path), span_of(".gcno")))
			*vector_push(notes) = found.items[i];
	return notes->count > earlier ||
	       error_about(err, folder, ERROR_USAGE,
	                   "this folder holds no .gcno file; compile with -ftest-coverage");
}

static bool lacks_names(const struct gcda_file *file)
{
	for (size_t i = 0; i < file->num_functions; i++)
		if (file->functions[i].counters && !file->functions[i].source.size)
			return true;
	return false;
}

static void take_names(const char *path, struct gcda_file *file, struct buffer *failure)
{
	CLEANUP(input_close) struct input notes = {0};
	struct error err = {0};
	if (!lacks_names(file) ||
	    (input_open(&notes, path, &err) && gcno_name_functions(notes.bytes, file, &err)) ||
	    failure->size)
		return;
	error_in_file(&err, path);
	error_describe(&err, failure);
}

// Notes name only the functions whose checksums they have, so those of another object do no harm.
static void name_from_folder(const struct naming *naming, size_t folder, size_t index)
{
	struct gcda_object *object = &naming->tree->objects[index];
	struct span stem = stem_of(object->first_input);
	const struct table_probe namesakes =
		table_probe(&naming->notes_by_name, key_of(folder, object->first_input));
	size_t longest = 0;
	struct table_probe probe = namesakes;
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;)
		longest = MAX(longest,
		              stem_shared_end(stem, stem_of(naming->notes.items[at].path)).parts);
	probe = namesakes;
	for (uint32_t at; (at = table_next(&probe)) != TABLE_ABSENT;)
		if (stem_shared_end(stem, stem_of(naming->notes.items[at].path)).parts == longest)
			take_names(naming->notes.items[at].path, &object->file,
			           &naming->failures[index]);
}

static void name_object(void *shared, size_t index)
{
	const struct naming *naming = shared;
	struct gcda_object *object = &naming->tree->objects[index];
	if (!span_ends_with(span_of(object->first_input), span_of(".gcda")))
		return;
	CLEANUP(buffer_free) struct buffer beside = {0};
	buffer_put_span(&beside, stem_of(object->first_input));
	buffer_put_string(&beside, ".gcno");
	if (os_type_of(buffer_string(&beside)))
		take_names(beside.data, &object->file, &naming->failures[index]);
	for (size_t folder = 0; folder < naming->num_folders; folder++)
		name_from_folder(naming, folder, index);
}

bool gcda_name_functions(struct gcda_tree *tree, const word_list *folders, bool demangles,
                         const struct context *context, struct error *err)
{
	CLEANUP(naming_free) struct naming naming = {tree, folders->count};
	for (size_t folder = 0, at = 0; folder < folders->count; folder++) {
		if (!gcda_find_notes(folders->items[folder], &naming.arena, &naming.notes, err)) {
			err->path = folders->items[folder]; // The walk's paths are about to go.
			return false;
		}
		for (; at < naming.notes.count; at++)
			table_add(&naming.notes_by_name,
			          key_of(folder, naming.notes.items[at].path), (uint32_t)at);
	}
	naming.failures = ARENA_ZEROED(&naming.arena, struct buffer, tree->count);
	pool_for(context->pool, tree->count, name_object, &naming);
	for (size_t i = 0; i < tree->count; i++) {
		if (naming.failures[i].size)
			context_warn(context, WARNING_GENERAL, NULL, "%s; its names are not used",
			             buffer_string(&naming.failures[i]));
		buffer_free(&naming.failures[i]);
		struct gcda_file *file = &tree->objects[i].file;
		if (demangles && file->num_functions)
			demangle_all(context->pool, &file->arena, &file->functions->name,
			             file->num_functions, sizeof *file->functions);
	}
	return true;
}
