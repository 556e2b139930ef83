#include "io/walk.h"

#include "algo/table.h"
#include "base/buffer.h"
#include "io/path.h"
#include "io/temporary.h"
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

struct walk {
	struct arena *arena;
	walk_files *files;
	size_t root_size;
	struct error *err;
	struct table visits; // An entry for each visit to a folder.
};

struct ancestor {
	const struct ancestor *parent;
	dev_t device;
	ino_t inode;
};

typedef VECTOR(const char *) paths;

static void add_file(struct walk *walk, const char *path)
{
	*vector_push(walk->files) = (struct walk_file){path, path + walk->root_size};
}

// The folder is closed before any below it is opened, so depth costs no descriptors.
static bool list_folder(struct walk *walk, const char *folder, paths *others)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return error_from_errno(walk->err, folder, "open the folder");
	CLEANUP(buffer_free) struct buffer path = {0};
	path_put_folder(&path, folder);
	size_t prefix = path.size;
	for (;;) {
		errno = 0;
		const struct dirent *entry = readdir(listing);
		if (!entry)
			break;
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
		    temporary_is_own_name(entry->d_name))
			continue;
		path.size = prefix;
		buffer_put_string(&path, entry->d_name);
		const char *kept = arena_copy_span(walk->arena, buffer_span(&path)).data;
		if (entry->d_type == DT_REG)
			add_file(walk, kept);
		else
			*vector_push(others) = kept;
	}
	if (errno)
		error_from_errno(walk->err, folder, "read the folder");
	closedir(listing);
	return !walk->err->code;
}

static bool count_visit(struct walk *walk, const char *path, const struct stat *folder)
{
	struct table_probe probe =
		table_probe(&walk->visits, table_key_of_pair(folder->st_dev, folder->st_ino));
	size_t earlier = 0;
	while (table_next(&probe) != TABLE_ABSENT)
		earlier++;
	table_add(&walk->visits, probe.key, 0);
	if (earlier < WALK_VISIT_LIMIT)
		return true;
	error_set(walk->err, ERROR_UNSUPPORTED,
	          "links lead to this folder by more paths than the limit of %d", WALK_VISIT_LIMIT);
	return error_in_file(walk->err, path);
}

static bool visit(struct walk *walk, const char *path, const struct ancestor *parent)
{
	struct stat status;
	if (stat(path, &status)) // A dangling link is no file, so it is passed over.
		return (parent && errno == ENOENT) || error_from_errno(walk->err, path, "open");
	if (parent && !S_ISDIR(status.st_mode)) {
		if (S_ISREG(status.st_mode))
			add_file(walk, path);
		return true;
	}
	for (const struct ancestor *above = parent; above; above = above->parent) {
		if (above->device == status.st_dev && above->inode == status.st_ino) {
			error_set(walk->err, ERROR_IO,
			          "this link loops back to a folder that holds it");
			return error_in_file(walk->err, path);
		}
	}
	const struct ancestor self = {parent, status.st_dev, status.st_ino};
	CLEANUP(vector_free) paths others = {0};
	bool ok = count_visit(walk, path, &status) && list_folder(walk, path, &others);
	for (size_t i = 0; ok && i < others.count; i++)
		ok = visit(walk, others.items[i], &self);
	return ok;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct walk_file *)a)->path, ((const struct walk_file *)b)->path);
}

bool walk_folder(const char *folder, struct arena *arena, walk_files *files, struct error *err)
{
	CLEANUP(buffer_free) struct buffer root = {0};
	path_put_folder(&root, folder);
	struct walk walk = {arena, files, root.size, err};
	size_t first = files->count;
	bool ok = visit(&walk, folder, NULL);
	table_free(&walk.visits);
	if (!ok)
		return false;
	if (files->count > first)
		qsort(files->items + first, files->count - first, sizeof *files->items, by_path);
	return true;
}
