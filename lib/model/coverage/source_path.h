// source_path.h: the names of sources, as text. They may come from another machine or system.
#pragma once
#include "base/arena.h"
#include "base/context.h"
#include "io/input.h"

// It starts with a drive letter or a server's name.
bool source_path_is_of_windows(struct span path);

// It starts so, or with a slash.
bool source_path_is_absolute(struct span path);

// Appends path without "." and doubled or final slashes, and with ".." folded.
void source_path_put_clean(struct buffer *out, struct span path);

// Appends the clean form of name, taken from folder unless it is absolute. A path of Windows
// gets forward slashes and a capital drive letter.
void source_path_put_joined(struct buffer *out, struct span folder, struct span name);

// What follows folder and a slash in path; or else all of path.
struct span source_path_below(struct span path, const char *folder);

// The path comes from an input, so it must name a regular file: a pipe or a device might never end.
bool source_text_open(struct input *in, const char *path, struct error *err);

// For the rest, a backslash equals a slash.

void source_path_put_with_slashes(struct buffer *out, struct span path);
bool source_path_starts_with(struct span path, struct span start);

// Whether one path is the other, less some folders at its start.
bool source_paths_share_their_ends(struct span a, struct span b);

// A shell pattern without a slash is matched against the file's name. Any other is matched against
// the path, and against its part below root, which may be NULL. With a slash at its end, it takes
// all that is below such a folder.
bool source_path_matches(struct span path, const char *pattern, const char *root);

// Appends the clean form, with backslashes made slashes.
void source_path_put_plain(struct buffer *out, struct span path);

// An equivalence is "FROM,TO": the sources that were built below FROM are now below TO.
bool source_path_check_equivalences(const word_list *equivalences, struct error *err);

// Where the first equivalence that fits puts the source, or NULL.
const char *source_path_on_disk(struct span path, const word_list *equivalences,
                                struct arena *arena);
