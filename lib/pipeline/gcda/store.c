#include "pipeline/gcda/gcda.h"

#include "io/path.h"
#include "os/os.h"
#include "writer/gcda/gcda.h"
#include <stdlib.h>

// Threads that create files in one folder wait for each other, so each takes a run of neighbours.
#define FILES_PER_TASK 32

struct store {
	const struct gcda_tree *tree;
	const char **paths;
	struct output *outputs;
	struct error *errors;
	void (*step)(const struct store *store, size_t index);
};

// Makes the folder of the file at path, or the folder itself if path ends with a slash.
static bool make_folder_of(const char *path, struct arena *paths, struct error *err)
{
	size_t size = (size_t)(path_file_name(path) - path);
	if (size <= os_root_length(path))
		return true;
	const char *folder = arena_copy_span(paths, (struct span){path, size - 1}).data;
	return path_make_folders(folder) || error_from_errno(err, folder, "create the folder");
}

static bool prepare_paths(struct store *store, const char *folder, struct arena *paths,
                          struct error *err)
{
	CLEANUP(buffer_free) struct buffer path = {0};
	if (folder)
		path_put_folder(&path, folder);
	size_t prefix = path.size;
	bool ok = make_folder_of(buffer_string(&path), paths, err);
	for (size_t i = 0; ok && i < store->tree->count; i++) {
		path.size = prefix;
		buffer_put_string(&path, store->tree->objects[i].path);
		store->paths[i] = arena_copy_span(paths, buffer_span(&path)).data;
		size_t made =
			i ? path_shared_folders(store->paths[i - 1], store->paths[i]) : prefix;
		ok = path_file_name(store->paths[i]) <= store->paths[i] + made ||
		     make_folder_of(store->paths[i], paths, err);
	}
	return ok;
}

static void stage_file(const struct store *store, size_t index)
{
	struct output *out = &store->outputs[index];
	struct error *err = &store->errors[index];
	if (output_open(out, store->paths[index], err) &&
	    gcda_write(&store->tree->objects[index].file, &out->pending, err))
		output_stage(out, err);
}

static void commit_file(const struct store *store, size_t index)
{
	output_commit(&store->outputs[index], &store->errors[index]);
}

static void run_step(void *shared, size_t begin, size_t end)
{
	const struct store *store = shared;
	for (size_t index = begin; index < end; index++)
		store->step(store, index);
}

// The error is that of the first file, on any number of threads.
static bool for_each_file(struct pool *pool, void (*step)(const struct store *store, size_t index),
                          struct store *store, struct error *err)
{
	store->step = step;
	pool_for_ranges(pool, store->tree->count, FILES_PER_TASK, run_step, store);
	for (size_t i = 0; i < store->tree->count; i++) {
		if (store->errors[i].code) {
			error_copy(err, &store->errors[i]);
			return error_in_file(err, store->paths[i]);
		}
	}
	return true;
}

static bool write_files(const struct context *context, const struct gcda_tree *tree,
                        struct gcda_destination to, struct arena *paths, struct error *err)
{
	CLEANUP(arena_free) struct arena scratch = {0};
	struct store store = {tree, ARENA_ARRAY(&scratch, const char *, tree->count),
	                      ARENA_ZEROED(&scratch, struct output, tree->count),
	                      ARENA_ZEROED(&scratch, struct error, tree->count)};
	bool ok = prepare_paths(&store, to.folder, paths, err) &&
	          for_each_file(context->pool, stage_file, &store, err) &&
	          (to.append ? append_commit_folder(to.append, store.outputs, tree->count, err)
	                     : for_each_file(context->pool, commit_file, &store, err));
	for (size_t i = 0; i < tree->count; i++)
		output_discard(&store.outputs[i]);
	return ok;
}

static int by_path(const void *path, const void *object)
{
	return strcmp(path, ((const struct gcda_object *)object)->path);
}

static bool is_left_over(const struct gcda_tree *tree, const struct walk_file *file)
{
	return span_ends_with(span_of(file->relative), span_of(".gcda")) &&
	       !bsearch(file->relative, tree->objects, tree->count, sizeof *tree->objects, by_path);
}

static bool lies_behind_link(const struct walk_file *file)
{
	CLEANUP(buffer_free) struct buffer folder = {0};
	for (const char *slash = file->relative; (slash = strchr(slash, '/')); slash++) {
		folder.size = 0;
		buffer_put(&folder, file->path, (size_t)(slash - file->path));
		CLEANUP(memory_release) char *target = os_link_target(buffer_string(&folder));
		if (target)
			return true;
	}
	return false;
}

// Runs under GCOV_PREFIX are merged back into "/", which is too much to search for a warning.
static bool list_old_files(struct gcda_destination to, struct arena *paths, walk_files *old,
                           struct error *err)
{
	if (!to.folder || os_type_of(to.folder) != OS_FOLDER)
		return true;
	if (to.deletes_others)
		return walk_folder(to.folder, paths, old, err);
	if (to.folder[os_root_length(to.folder)])
		walk_folder(to.folder, paths, old, &(struct error){0});
	return true;
}

bool gcda_store(const struct context *context, const struct gcda_tree *tree,
                struct gcda_destination to, struct arena *paths, struct error *err)
{
	if (to.folder && !*to.folder)
		return error_set(err, ERROR_USAGE, "the name of the output folder is empty");
	CLEANUP(vector_free) walk_files old = {0};
	if (!list_old_files(to, paths, &old, err) || !write_files(context, tree, to, paths, err))
		return false;
	for (size_t i = 0; i < old.count; i++) {
		const struct walk_file *file = &old.items[i];
		struct os_status status;
		if (!is_left_over(tree, file) || !os_status_of(file->path, &status))
			continue;
		if (to.deletes_others && !lies_behind_link(file)) {
			if (!os_remove(file->path))
				return error_from_errno(err, file->path, "delete");
		} else if (status.size) {
			context_warn(context, WARNING_GENERAL, file->path,
			             "this old file is not part of the result, but it stays, and a "
			             "report on the folder will count it");
		}
	}
	return true;
}
