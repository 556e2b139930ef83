// gcda.h: joins the stages for .gcda files.
#pragma once
#include "base/context.h"
#include "base/error.h"
#include "io/input.h"
#include "merge/gcda/gcda.h"
#include "model/gcda/gcda.h"
#include "model/view.h"
#include "pipeline/driver.h"
#include "pipeline/job.h"

// gcda.c: merges single .gcda files, the runs of one object, into one. gcda_tree.h has folders.

struct gcda_job {
	struct job job;
	struct gcda_file sum;
};

// In the facts that it reads, the version is GCC's major release.
struct job *gcda_job_new(const struct context *context);

// names.c: gives a tree the names of its functions, which .gcda files lack.

// Names the functions of each object whose .gcno file lies beside its origin. Warns of damaged
// ones.
void gcda_tree_name_functions(const struct context *context, struct gcda_tree *tree);

// store.c: puts a tree of .gcda files on disk.

// Every file is written out before the first one is replaced, so a full disk changes none.
// Folders are created. With a NULL folder, the objects' paths are used as they are.
// An error may borrow its path from the arena.
bool gcda_store(const struct context *context, const struct gcda_tree *tree, const char *folder,
                struct arena *paths, struct error *err);

// Likewise, and then deletes the folder's other .gcda files, but none behind a link to a folder.
bool gcda_store_alone(const struct context *context, const struct gcda_tree *tree,
                      const char *folder, struct arena *paths, struct error *err);

// stream.c: merges the stream that a program built with -fprofile-info-section emits.

struct gcda_stream_weights {
	uint64_t on_disk, in_stream;
};

// Adds each entry to the file that it names, if there is one. Nothing is written: the tree holds
// the results, under those names and in the stream's order. Their paths live in the arena.
bool gcda_stream_merge(const struct context *context, const struct input *stream,
                       struct gcda_stream_weights weights, struct arena *paths,
                       struct gcda_tree *tree, struct error *err);

// tree.c: reads and merges folders of .gcda files.

// Sums the sources that have the same relative path, in their order and with their weights. A
// source outside any folder goes by its base name. The tree borrows the sources' paths.
// With a tally, its failure mode decides. Without one, the first bad source is the error.
bool gcda_tree_merge(const struct context *context, enum gcda_manner manner,
                     struct merge_source *sources, size_t count, struct merge_tally *tally,
                     struct gcda_tree *tree, struct error *err);

// view.c: .gcda files as a view. A function's weight is the sum of its arc counters, and its
// hash is the checksum of its control flow.

// Functions of a folder are called "OBJECT;NAME". Without a .gcno file the name is "#IDENT".
bool gcda_view_load(struct view *view, struct merge_source *sources, size_t count,
                    const struct context *context, struct error *err);

// folder.c

struct merge_run;

// Writes the sum of the run's folders into its output folder, and removes the inputs if asked to.
bool gcda_merge_folders(struct merge_run *run, struct error *err);
