// gcda.h: reads .gcda files, the streams of them that programs without a file system emit, and the
// notes that the compiler writes beside an object, in a .gcno file.
// A file owns its memory and borrows nothing from the bytes. Free it after a failure too.
#pragma once
#include "base/cursor.h"
#include "model/notes/notes.h"

// Stated limit: the values listed at one top-N site. GCC stops at 32.
#define GCDA_SITE_PAIRS_LIMIT 1024
// Stated limit: the top-N counters that one file may give as a run of zeros. GCC gives none.
#define GCDA_EXPANDED_ZEROS_LIMIT 65536

// No bytes give a file without data.
bool gcda_read(struct span bytes, struct gcda_file *file, struct error *err);

// The quick way for a run that differs from a known file in nothing but its counts. run->arcs needs
// room for each function. False means only that the bytes must go to gcda_read.
bool gcda_read_run(struct span bytes, const struct gcda_file *known, struct gcda_run *run);

// Of a .gcda or .gcno file, by its magic number. False if the bytes start in another way.
bool gcda_read_stamp(struct span bytes, uint32_t magic, uint32_t *stamp);

// Refuses an arc counter below zero, which no run can count. gcda_read accepts it, as GCC's tools
// do.
bool gcda_check_arcs(const struct gcda_file *file, struct error *err);

// Takes the next entry of a stream. path is followed by a NUL, and points into the stream.
bool gcda_read_stream_entry(struct cursor *c, struct span *path, struct gcda_file *file);

// gcno.c

// Stated limits: the size of a .gcno file, and the highest line number in it.
#define GCNO_SIZE_LIMIT UINT32_MAX
#define GCNO_LINE_LIMIT INT32_MAX

enum gcno_extent { GCNO_NAMES, GCNO_GRAPHS };

// The notes must be empty, and borrow from the bytes. Free them after a failure too.
bool gcno_read(struct span bytes, enum gcno_extent extent, struct notes *notes, struct error *err);

// Gives a name, source file and line to each function whose ident and checksums are in the notes.
// Damaged notes name none.
bool gcno_name_functions(struct span bytes, struct gcda_file *file, struct error *err);
