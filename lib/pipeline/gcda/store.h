// store.h: puts a tree of .gcda files on disk.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "model/gcda/gcda.h"

// Every file is written out before the first one is replaced, so a full disk changes none.
// Folders are created. With a NULL folder, the objects' paths are used as they are.
// An error may borrow its path from the arena.
bool gcda_store(const struct context *context, const struct gcda_tree *tree, const char *folder,
                struct arena *paths, struct error *err);

// Likewise, and then deletes the folder's other .gcda files, but none behind a link to a folder.
bool gcda_store_alone(const struct context *context, const struct gcda_tree *tree,
                      const char *folder, struct arena *paths, struct error *err);
