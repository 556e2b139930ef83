// path.h: the parts of a file's path.
#pragma once
#include "base/buffer.h"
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
