// notes.h: from an object's .gcno and .gcda files to the counts of its lines.
#pragma once
#include "base/context.h"
#include "io/input.h"
#include "model/coverage/coverage.h"
#include "model/notes/lines.h"

// Zeroed is closed, but notes.arena may have a stock. Each error names its file.
struct notes_file {
	struct input input;
	struct notes notes;
};

// The path is borrowed.
bool notes_file_open(struct notes_file *file, const char *path, struct error *err);

// Adds the counts in an open .gcda file, or none of them. An empty one adds nothing.
bool notes_file_add_run(struct notes_file *file, const struct input *run, struct error *err);

// Solves the graphs and counts the lines, once all runs are added.
bool notes_file_count(struct notes_file *file, struct error *err);

void notes_file_close(struct notes_file *file);

// For notes whose counts have raced.
void notes_warn_of_race(const struct context *context, const char *run_path);

// capture.c

struct capture_folders {
	const char *current;
	const char *compilation; // If not NULL, it stands for the one that the notes record.
};

// Replaces out with the path of one of the notes' sources.
void notes_file_source_path(const struct notes_file *file, size_t source,
                            const struct capture_folders *folders, struct buffer *out);

// Fills an empty coverage from counted notes. It borrows nothing from them.
void notes_file_capture(struct notes_file *file, const struct capture_folders *folders,
                        struct coverage *coverage);
