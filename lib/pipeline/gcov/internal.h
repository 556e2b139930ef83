// internal.h: the steps of gcov_run.
#pragma once
#include "pipeline/gcov/gcov.h"
#include "pipeline/notes/notes.h"

// names.c

// The path of the operand's .gcno and .gcda files, without the suffix.
void gcov_put_stem(const struct gcov_options *options, const char *operand, struct buffer *out);

// Without ".", and without ".." after a folder that exists.
void gcov_put_canonical(struct span path, struct buffer *out);

// What --source-prefix leaves.
struct span gcov_shown_name(const struct gcov_options *options, struct span path);

void gcov_put_listing_name(const struct gcov_options *options, const struct gcov_dialect *dialect,
                           struct span operand, struct span source, struct buffer *out);
void gcov_put_document_name(const struct gcov_options *options, const struct gcov_dialect *dialect,
                            enum gcov_intermediate form, struct span operand, struct buffer *out);

// outcome.c: what a task leaves to be said and done in order, whichever thread ran it.

struct outcome {
	VECTOR(struct remark) remarks;
	VECTOR(struct product) products;
	struct gcov_ratio lines;
};

// Its warnings and errors go to the outcome.
struct context outcome_context(struct outcome *outcome);

// The file is written now, and gets its name later. Without content, it is to be removed.
void outcome_add_file(struct outcome *outcome, const char *path, const struct span *content);

// Does all that, and frees the outcome. False if there was an error.
bool outcome_settle(struct outcome *outcome, const struct context *context);

// report.c

struct gcov_object {
	const char *operand, *notes_path, *run_path;
	struct notes_file file;
	const struct gcov_dialect *dialect; // NULL unless it was read, and awaits its report.
	bool has_run, is_repeat;
	struct outcome outcome;
};

// The objects that are summed, and their sources.
struct gcov_report {
	const struct gcov_options *options;
	struct gcov_object *const *objects; // Of one dialect.
	size_t num_objects;
	bool has_several_operands;

	struct gcov_style style;
	struct span operand; // The last one, which output files are named after.
	uint64_t programs;
	struct span_set paths;
	struct source_lines *sources;
	uint64_t *built_ns; // For each source, when the oldest notes with it were written.
	struct arena arena;
};

// Whether gcov reports such an object by itself.
bool gcov_stands_alone(const struct gcov_options *options, const struct gcov_dialect *dialect);

// Fills in all after has_several_operands, and puts what comes before the sources.
void gcov_report_begin(struct gcov_report *report, struct buffer *out);

// Threads may share the report.
void gcov_report_source(const struct gcov_report *report, size_t index, struct outcome *outcome,
                        struct buffer *out);

// For an object that stands alone.
void gcov_report_document(const struct gcov_report *report, struct outcome *outcome,
                          struct buffer *out);

void gcov_report_free(struct gcov_report *report);
