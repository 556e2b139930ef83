#include "pipeline/gcda/gcda.h"

#include "io/output.h"
#include "io/path.h"
#include "io/walk.h"
#include "writer/gcda/gcda.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILES_PER_TASK 8

struct store {
	const struct gcda_tree *tree;
	const char **paths;
	struct output *outputs;
	bool (*step)(const struct store *store, size_t index, struct error *err);
	pthread_mutex_t lock;
	size_t first_failure; // So that the error is the same on any number of threads.
	struct error *err;
};

static bool is_folder(const char *path)
{
	struct stat status;
	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

// Makes each folder that is followed by a slash in path, from that offset on.
static bool make_folders(const char *path, size_t from, struct arena *paths, struct error *err)
{
	for (const char *slash = path + from; (slash = strchr(slash, '/')); slash++) {
		const char *folder =
			arena_copy_span(paths, (struct span){path, (size_t)(slash - path)}).data;
		if (!*folder || !mkdir(folder, 0777))
			continue;
		int reason = errno;
		if (is_folder(folder))
			continue;
		errno = reason == EEXIST ? ENOTDIR : reason;
		return error_from_errno(err, folder, "create the folder");
	}
	return true;
}

static size_t common_prefix(const char *a, const char *b)
{
	size_t size = 0;
	while (a[size] && a[size] == b[size])
		size++;
	return size;
}

static bool prepare_paths(struct store *store, const char *folder, struct arena *paths,
                          struct error *err)
{
	CLEANUP(buffer_free) struct buffer path = {0};
	if (folder)
		path_put_folder(&path, folder);
	size_t prefix = path.size;
	if (!make_folders(buffer_string(&path), 0, paths, err))
		return false;
	for (size_t i = 0; i < store->tree->count; i++) {
		path.size = prefix;
		buffer_put_string(&path, store->tree->objects[i].path);
		store->paths[i] = arena_copy_span(paths, buffer_span(&path)).data;
		size_t made = i ? common_prefix(store->paths[i - 1], store->paths[i]) : prefix;
		if (!make_folders(store->paths[i], made, paths, err))
			return false;
	}
	return true;
}

static bool stage_file(const struct store *store, size_t index, struct error *err)
{
	struct output *out = &store->outputs[index];
	return output_open(out, store->paths[index], err) &&
	       gcda_write(&store->tree->objects[index].file, &out->pending, err) &&
	       output_stage(out, err);
}

static bool commit_file(const struct store *store, size_t index, struct error *err)
{
	return output_commit(&store->outputs[index], err);
}

static void run_step(void *shared, size_t begin, size_t end)
{
	struct store *store = shared;
	struct error err = {0};
	size_t index = begin;
	while (index < end && store->step(store, index, &err))
		index++;
	if (index == end)
		return;
	error_in_file(&err, store->paths[index]);
	pthread_mutex_lock(&store->lock);
	if (index < store->first_failure) {
		store->first_failure = index;
		*store->err = err;
	}
	pthread_mutex_unlock(&store->lock);
}

bool gcda_store(const struct context *context, const struct gcda_tree *tree, const char *folder,
                struct arena *paths, struct error *err)
{
	if (folder && !*folder)
		return error_set(err, ERROR_USAGE, "the name of the output folder is empty");
	CLEANUP(arena_free) struct arena scratch = {0};
	struct store store = {.tree = tree,
	                      .paths = ARENA_ARRAY(&scratch, const char *, tree->count),
	                      .outputs = ARENA_ZEROED(&scratch, struct output, tree->count),
	                      .step = stage_file,
	                      .lock = PTHREAD_MUTEX_INITIALIZER,
	                      .first_failure = SIZE_MAX,
	                      .err = err};
	if (prepare_paths(&store, folder, paths, err))
		pool_for_ranges(context->pool, tree->count, FILES_PER_TASK, run_step, &store);
	store.step = commit_file;
	if (!err->code)
		pool_for_ranges(context->pool, tree->count, FILES_PER_TASK, run_step, &store);
	for (size_t i = 0; i < tree->count; i++)
		output_discard(&store.outputs[i]);
	pthread_mutex_destroy(&store.lock);
	return !err->code;
}

static int by_path(const void *path, const void *object)
{
	return strcmp(path, ((const struct gcda_object *)object)->path);
}

static bool lies_behind_link(const struct walk_file *file)
{
	CLEANUP(buffer_free) struct buffer folder = {0};
	for (const char *slash = file->relative; (slash = strchr(slash, '/')); slash++) {
		folder.size = 0;
		buffer_put(&folder, file->path, (size_t)(slash - file->path));
		struct stat status;
		if (lstat(buffer_string(&folder), &status) || S_ISLNK(status.st_mode))
			return true;
	}
	return false;
}

static bool is_stale(const struct gcda_tree *tree, const struct walk_file *file)
{
	return span_ends_with(span_of(file->relative), span_of(".gcda")) &&
	       !bsearch(file->relative, tree->objects, tree->count, sizeof *tree->objects,
	                by_path) &&
	       !lies_behind_link(file);
}

bool gcda_store_alone(const struct context *context, const struct gcda_tree *tree,
                      const char *folder, struct arena *paths, struct error *err)
{
	CLEANUP(vector_free) walk_files old = {0};
	if ((is_folder(folder) && !walk_folder(folder, paths, &old, err)) ||
	    !gcda_store(context, tree, folder, paths, err))
		return false;
	for (size_t i = 0; i < old.count; i++)
		if (is_stale(tree, &old.items[i]) && unlink(old.items[i].path))
			return error_from_errno(err, old.items[i].path, "delete");
	return true;
}
