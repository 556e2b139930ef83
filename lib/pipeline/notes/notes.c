#include "pipeline/notes/notes.h"

#include "format/gcda/gcda.h"
#include "reader/gcda/gcda.h"
#include <inttypes.h>
#include <stdio.h>

static bool refuse(struct error *err, const char *path, const char *remedy_for_damage)
{
	size_t size = strlen(err->cause);
	if (err->code == ERROR_MALFORMED)
		snprintf(err->cause + size, sizeof err->cause - size, "; %s", remedy_for_damage);
	return error_in_file(err, path);
}

bool notes_file_open(struct notes_file *file, const char *path, struct error *err)
{
	return (input_open(&file->input, path, err) &&
	        gcno_read(file->input.bytes, GCNO_GRAPHS, &file->notes, err)) ||
	       refuse(err, path, "compile its object again");
}

static bool check_origin(const struct notes_file *file, const struct gcda_file *run,
                         struct error *err)
{
	struct gcda_release release = gcda_release(file->notes.version);
	if (run->version != file->notes.version)
		return error_set(err, ERROR_INCOMPATIBLE,
		                 "it has the version of %s, and %.*s that of GCC %" PRIu32
		                 ".%" PRIu32 ": " NOTES_STALE_ADVICE,
		                 gcda_producer(run).text, SPAN_ARG(span_of(file->input.path)),
		                 release.major, release.minor);
	return run->stamp == file->notes.stamp ||
	       error_set(err, ERROR_INCOMPATIBLE,
	                 "its stamp is not that of %.*s: " NOTES_STALE_ADVICE,
	                 SPAN_ARG(span_of(file->input.path)));
}

bool notes_file_add_run(struct notes_file *file, const struct input *run, struct error *err)
{
	CLEANUP(gcda_file_free) struct gcda_file counters = {0};
	return !run->bytes.size ||
	       (gcda_read(run->bytes, &counters, err) && input_is_intact(run, err) &&
	        check_origin(file, &counters, err) &&
	        notes_add_run(&file->notes, &counters, err)) ||
	       refuse(err, run->path, "delete it and run again");
}

bool notes_file_count(struct notes_file *file, struct error *err)
{
	return (input_is_intact(&file->input, err) && notes_solve(&file->notes, err) &&
	        notes_count_lines(&file->notes, err)) ||
	       refuse(err, file->input.path, "compile its object again");
}

void notes_file_close(struct notes_file *file)
{
	notes_free(&file->notes);
	input_close(&file->input);
}

void notes_warn_of_race(const struct context *context, const char *run_path)
{
	context_warn(context, WARNING_GENERAL, run_path,
	             "its counts contradict each other, as when threads race, and those below zero "
	             "are taken as 0; compile with -fprofile-update=atomic");
}
