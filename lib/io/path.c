#include "io/path.h"

#include "algo/sort.h"
#include "algo/table.h"
#include "io/temporary.h"
#include <ctype.h>
#include <errno.h>

bool path_make_folders(const char *path)
{
	if (os_make_folder(path))
		return true;
	size_t size = strlen(path);
	while (size && os_is_separator(path[size - 1]))
		size--;
	while (size && !os_is_separator(path[size - 1]))
		size--;
	if (errno == ENOENT && size > os_root_length(path)) {
		CLEANUP(buffer_free) struct buffer parent = {0};
		buffer_put(&parent, path, size - 1);
		if (!path_make_folders(buffer_string(&parent)))
			return false;
		if (os_make_folder(path))
			return true;
	}
	int reason = errno == EEXIST ? ENOTDIR : errno;
	bool is_folder = os_type_of(path) == OS_FOLDER;
	errno = reason;
	return is_folder;
}

struct walk {
	struct arena *arena;
	walk_files *files;
	size_t root_size;
	struct error *err;
	bool visits_once;
	struct table visits; // An entry for each visit to a folder.
};

struct ancestor {
	const struct ancestor *parent;
	struct os_file_id id;
};

typedef VECTOR(const char *) paths;

static void add_file(struct walk *walk, const char *path)
{
	*vector_push(walk->files) = (struct walk_file){path, path + walk->root_size};
}

struct listing {
	struct walk *walk;
	struct buffer path;
	size_t folder_size;
	paths *others; // All that is not known to be a regular file.
};

static void add_entry(void *state, const char *name, bool is_regular)
{
	struct listing *listing = state;
	if (temporary_is_own_name(name))
		return;
	listing->path.size = listing->folder_size;
	buffer_put_string(&listing->path, name);
	const char *path = arena_copy_span(listing->walk->arena, buffer_span(&listing->path)).data;
	if (is_regular)
		add_file(listing->walk, path);
	else
		*vector_push(listing->others) = path;
}

// The folder is closed before any below it is opened, so depth costs no descriptors.
static bool list_folder(struct walk *walk, const char *folder, paths *others)
{
	struct listing listing = {.walk = walk, .others = others};
	path_put_folder(&listing.path, folder);
	listing.folder_size = listing.path.size;
	if (!os_list_folder(folder, add_entry, &listing))
		error_from_errno(walk->err, folder, "read the folder");
	buffer_free(&listing.path);
	return !walk->err->code;
}

static uint64_t key_of(struct os_file_id folder)
{
	return table_key_of_pair(folder.volume, folder.number);
}

static bool count_visit(struct walk *walk, const char *path, struct os_file_id folder)
{
	struct table_probe probe = table_probe(&walk->visits, key_of(folder));
	size_t earlier = 0;
	while (table_next(&probe) != TABLE_ABSENT)
		earlier++;
	table_add(&walk->visits, probe.key, 0);
	if (earlier < WALK_VISIT_LIMIT)
		return true;
	return error_about(walk->err, path, ERROR_UNSUPPORTED,
	                   "links lead to this folder by more paths than the limit of %d",
	                   WALK_VISIT_LIMIT);
}

static bool visit(struct walk *walk, const char *path, const struct ancestor *parent)
{
	struct os_status status;
	if (!os_status_of(path, &status)) // A dangling link is no file, so it is passed over.
		return (parent && errno == ENOENT) || error_from_errno(walk->err, path, "open");
	if (parent && status.type != OS_FOLDER) {
		if (status.type == OS_REGULAR)
			add_file(walk, path);
		return true;
	}
	if (walk->visits_once && table_get(&walk->visits, key_of(status.id)) != TABLE_ABSENT)
		return true;
	for (const struct ancestor *above = parent; above; above = above->parent) {
		if (os_same_file(above->id, status.id))
			return error_about(walk->err, path, ERROR_IO,
			                   "this link loops back to a folder that holds it");
	}
	const struct ancestor self = {parent, status.id};
	CLEANUP(vector_free) paths others = {0};
	bool ok = count_visit(walk, path, status.id) && list_folder(walk, path, &others);
	for (size_t i = 0; ok && i < others.count; i++)
		ok = visit(walk, others.items[i], &self);
	return ok;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct walk_file *)a)->path, ((const struct walk_file *)b)->path);
}

static bool run_walk(struct walk walk, const char *folder)
{
	CLEANUP(buffer_free) struct buffer root = {0};
	path_put_folder(&root, folder);
	walk.root_size = root.size;
	size_t first = walk.files->count;
	bool ok = visit(&walk, folder, NULL);
	table_free(&walk.visits);
	if (ok && walk.files->count > first)
		STABLE_SORT(walk.files->items + first, walk.files->count - first, by_path);
	return ok;
}

bool walk_folder(const char *folder, struct arena *arena, walk_files *files, struct error *err)
{
	return run_walk((struct walk){arena, files, .err = err}, folder);
}

bool walk_build_folder(const char *folder, struct arena *arena, walk_files *files,
                       struct error *err)
{
	struct walk walk = {arena, files, .err = err, .visits_once = true};
	CLEANUP(memory_release) char *real = os_real_path(folder);
	CLEANUP(buffer_free) struct buffer above = {0};
	for (const char *c = real; c && *c; c++) {
		struct os_status status;
		buffer_put_char(&above, *c);
		if (*c == '/' && c[1] && os_status_of(buffer_string(&above), &status))
			table_add(&walk.visits, key_of(status.id), 0);
	}
	return run_walk(walk, folder);
}

struct matching {
	struct span folder; // What precedes the part with the first wildcard.
	const char *part, *rest;
	struct arena *arena;
	walk_files *files;
};

// Brackets are common in names, so they are not special.
static const char *fold_for_glob(struct span text, struct buffer *folded)
{
	for (size_t i = 0; i < text.size; i++) {
		char c = (char)tolower((uint8_t)text.data[i]);
		buffer_put_char(folded, c == '[' ? (char)'\1' : c);
	}
	return buffer_string(folded);
}

static void match_entry(void *state, const char *name, bool is_regular)
{
	(void)is_regular;
	const struct matching *matching = state;
	CLEANUP(buffer_free) struct buffer folded = {0};
	if ((name[0] == '.' && matching->part[0] != '.') ||
	    !os_glob_matches(matching->part, fold_for_glob(span_of(name), &folded)))
		return;
	const char *kept = arena_printf(matching->arena, "%.*s%s%s", (int)matching->folder.size,
	                                matching->folder.data, name, matching->rest);
	if (strpbrk(matching->rest, "*?"))
		walk_wildcards(kept, matching->arena, matching->files);
	else if (os_type_of(kept))
		*vector_push(matching->files) = (struct walk_file){kept, kept};
}

void walk_wildcards(const char *pattern, struct arena *arena, walk_files *files)
{
	const char *begin = pattern + strcspn(pattern, "*?"), *end = begin;
	while (begin > pattern && !os_is_separator(begin[-1]))
		begin--;
	while (*end && !os_is_separator(*end))
		end++;
	CLEANUP(buffer_free) struct buffer part = {0}, folder = {0};
	struct matching matching = {
		{pattern, (size_t)(begin - pattern)},
		fold_for_glob((struct span){begin, (size_t)(end - begin)}, &part),
		end,
		arena,
		files};
	buffer_put_span(&folder, matching.folder);
	buffer_put_char(&folder, '.');
	size_t first = files->count;
	os_list_folder(buffer_string(&folder), match_entry, &matching);
	if (files->count > first)
		STABLE_SORT(files->items + first, files->count - first, by_path);
}
