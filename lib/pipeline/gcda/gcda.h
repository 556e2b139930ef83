// gcda.h: joins the stages for .gcda files. Free a tree after a failure too.
#pragma once
#include "io/path.h"
#include "merge/gcda/gcda.h"
#include "model/view.h"
#include "pipeline/merge.h"

// Merges single files, the runs of one object, into one. In the facts that it reads, the version is
// GCC's major release. A job that only checks also refuses an arc counter below zero.
struct job *gcda_job_new(const struct context *context, bool only_checks);

// Sums the sources that have the same relative path, in their order and with their weights. A
// source outside any folder goes by its base name. The tree borrows the sources' paths.
// With a tally, its failure mode decides. Without one, the first bad source is the error.
bool gcda_tree_merge(const struct context *context, enum gcda_mode mode,
                     struct merge_source *sources, size_t count, struct merge_tally *tally,
                     struct gcda_tree *tree, struct error *err);

// Writes the sum of the run's folders into its output folder, and removes the inputs if asked to.
bool gcda_merge_folders(struct merge_run *run, struct error *err);

// Warns if subfolders of one input look like runs of the same objects, which were not summed.
void gcda_warn_of_shards(const struct context *context, const struct gcda_tree *tree);

// The sum of the sources, for a report. Any bad one is an error, and so is an arc counter below
// zero.
bool gcda_load(const struct context *context, struct merge_source *sources, size_t count,
               struct gcda_tree *tree, struct error *err);

// Likewise for each of two roots. Two single files get one path, so that they pair up.
bool gcda_load_pair(const struct context *context, struct merge_source *sources, size_t count,
                    struct gcda_tree *first, struct gcda_tree *second, struct error *err);

// Appends the .gcno files below the folder. It is an error if there are none.
bool gcda_find_notes(const char *folder, struct arena *arena, walk_files *notes, struct error *err);

// From the .gcno file beside an object's first input, and from those of its name below the folders.
bool gcda_name_functions(struct gcda_tree *tree, const word_list *folders, bool demangles,
                         const struct context *context, struct error *err);

// The functions that a build would count, from a .gcno file or a folder of them.
bool gcda_view_of_notes(struct view *view, const char *path, struct error *err);

// Adds each entry of the stream of a program built with -fprofile-info-section to the file that it
// names, if there is one. The weights are those of the files and of the stream. Nothing is written:
// the tree holds the results, in the stream's order. Their paths live in the arena.
bool gcda_stream_merge(const struct context *context, const struct input *stream,
                       const uint64_t weights[2], struct arena *paths, struct gcda_tree *tree,
                       struct error *err);

struct gcda_destination {
	const char *folder;  // If NULL, the objects' paths are used as they are.
	bool deletes_others; // The folder's other .gcda files go. Otherwise a warning names each.
	struct merge_run *append; // If not NULL, a run with --append or --remove-inputs.
};

// Every file is written out before the first one is replaced, so a full disk changes none.
// Folders are created. An error may borrow its path from the arena.
bool gcda_store(const struct context *context, const struct gcda_tree *tree,
                struct gcda_destination to, struct arena *paths, struct error *err);
