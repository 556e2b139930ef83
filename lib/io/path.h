// path.h: the parts of a path, and the files below a folder.
#pragma once
#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "os/os.h"

// What follows the last slash, or else the whole path.
static inline const char *path_file_name(const char *path)
{
	const char *name = path + strlen(path);
	while (name > path && !os_is_separator(name[-1]))
		name--;
	return name;
}

// Appends the folder so that a name can follow: with a slash at its end.
static inline void path_put_folder(struct buffer *out, const char *folder)
{
	buffer_put_string(out, folder);
	if (!*folder || *path_file_name(folder))
		buffer_put_char(out, '/');
}

// The length of the folders that both paths start with, up to and with the last shared slash.
static inline size_t path_shared_folders(const char *a, const char *b)
{
	size_t size = 0;
	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		if (a[i] == '/')
			size = i + 1;
	return size;
}

// Makes the folder and any missing ones above it. On failure, errno says why.
bool path_make_folders(const char *path);

// Stated limit: the paths by which links may lead to one folder. Each level can double them.
#define WALK_VISIT_LIMIT 100

struct walk_file {
	const char *path; // The folder's path, a slash, then relative.
	const char *relative;
};

typedef VECTOR(struct walk_file) walk_files;

// Appends every regular file below folder, in the byte order of the paths, which live in arena.
// Links are followed. One that leads back to a folder above it is an error. Temporary files and
// locks of proftool are left out.
bool walk_folder(const char *folder, struct arena *arena, walk_files *files, struct error *err);

// The same, but links that lead to a folder again, or to one above folder, are passed over. Build
// folders have such links, to their sources.
bool walk_build_folder(const char *folder, struct arena *arena, walk_files *files,
                       struct error *err);

// Appends the files and folders that a pattern names, in byte order. In each of its parts, * stands
// for any characters and ? for one, and the case of ASCII letters does not count.
void walk_wildcards(const char *pattern, struct arena *arena, walk_files *files);
