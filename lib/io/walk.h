// walk.h: the files below a folder.
#pragma once
#include "base/arena.h"
#include "base/error.h"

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
