// report.c: the summaries and files for one object, or for the sum of several.
#include "pipeline/gcov/internal.h"

#include "io/compress.h"
#include "model/coverage/source_path.h"

#define NS_PER_SECOND 1000000000

static enum gcov_intermediate form_of(const struct gcov_options *options,
                                      const struct gcov_dialect *dialect)
{
	return options->json ? GCOV_JSON : dialect->intermediate;
}

static bool has_document(const struct gcov_options *options, const struct gcov_dialect *dialect)
{
	return (options->json || options->intermediate) &&
	       form_of(options, dialect) != GCOV_TEXT_BY_SOURCE;
}

bool gcov_stands_alone(const struct gcov_options *options, const struct gcov_dialect *dialect)
{
	return dialect->is_llvm || has_document(options, dialect);
}

// llvm-cov folds ".." without a look at the disk.
static struct span tidy(const struct gcov_report *report, struct span path, struct buffer *scratch)
{
	scratch->size = 0;
	if (report->style.dialect->is_llvm)
		source_path_put_clean(scratch, path);
	else
		gcov_put_canonical(path, scratch);
	return buffer_span(scratch);
}

static struct counted_object *name_sources(struct gcov_report *report)
{
	struct arena *arena = &report->arena;
	struct counted_object *counted =
		ARENA_ARRAY(arena, struct counted_object, report->num_objects);
	CLEANUP(buffer_free) struct buffer scratch = {0};
	for (size_t i = 0; i < report->num_objects; i++) {
		const struct notes_file *file = &report->objects[i]->file;
		const span_list *names = &file->notes.sources.list;
		uint32_t *indexes = ARENA_ARRAY(arena, uint32_t, names->count);
		for (size_t k = 0; k < names->count; k++)
			indexes[k] = span_set_intern(
				&report->paths, tidy(report, names->items[k], &scratch), arena);
		report->programs += file->notes.programs;
		counted[i] = (struct counted_object){&file->notes, indexes};
	}
	return counted;
}

static void date_sources(struct gcov_report *report, const struct counted_object *counted)
{
	size_t count = report->paths.list.count;
	uint64_t *times = report->built_ns = ARENA_ARRAY(&report->arena, uint64_t, count);
	memset(times, UINT8_MAX, count * sizeof *times);
	for (size_t i = 0; i < report->num_objects; i++) {
		uint64_t written = report->objects[i]->file.input.file.modified_ns;
		for (size_t k = 0; k < counted[i].notes->sources.list.count; k++)
			times[counted[i].sources[k]] = MIN(times[counted[i].sources[k]], written);
	}
}

static struct span name_operand(struct gcov_report *report)
{
	const struct gcov_dialect *dialect = report->style.dialect;
	if (dialect->totals_if_several && report->has_several_operands && !report->options->json)
		return span_of("");
	CLEANUP(buffer_free) struct buffer scratch = {0};
	const char *given = report->objects[report->num_objects - 1]->operand;
	if (dialect->is_llvm)
		return span_of(given);
	struct span name = arena_copy_span(&report->arena, tidy(report, span_of(given), &scratch));
	for (size_t i = 0; i < report->paths.list.count; i++)
		if (span_equal(name, report->paths.list.items[i]))
			return gcov_shown_name(report->options, name);
	return name;
}

void gcov_report_begin(struct gcov_report *report, struct buffer *out)
{
	const struct gcov_options *options = report->options;
	report->style = (struct gcov_style){report->objects[0]->dialect, &options->details};
	const struct counted_object *counted = name_sources(report);
	date_sources(report, counted);
	size_t num_sources = report->paths.list.count;
	report->sources =
		source_lines_gather(counted, report->num_objects, num_sources, &report->arena);
	report->operand = name_operand(report);
	if (options->function_summaries &&
	    !(options->to_standard_output && report->style.dialect->is_llvm))
		gcov_put_function_summaries(&report->style, counted, report->num_objects,
		                            report->sources, num_sources, out);
}

static bool is_left_out(const struct gcov_report *report, size_t index)
{
	struct span name = gcov_shown_name(report->options, report->paths.list.items[index]);
	return report->options->relative_only && os_root_length(name.data);
}

// gcovr looks for the words of the first warning, and then tries another folder.
static void put_listing(const struct gcov_report *report, size_t index, struct line_entries whole,
                        struct outcome *outcome, struct buffer *out)
{
	const struct gcov_object *object = report->objects[report->num_objects - 1];
	const struct context context = outcome_context(outcome);
	struct span path = report->paths.list.items[index];
	CLEANUP(input_close) struct input text = {0};
	bool is_open = input_open_verbatim(&text, path.data, &(struct error){0});
	bool names_object = !report->has_several_operands || report->style.dialect->is_llvm;
	const struct gcov_listing listing = {gcov_shown_name(report->options, path),
	                                     is_open ? text.bytes : span_of(""),
	                                     &report->sources[index],
	                                     whole,
	                                     &object->file.notes,
	                                     names_object ? object->notes_path : NULL,
	                                     object->has_run ? object->run_path : NULL,
	                                     report->programs,
	                                     is_open && text.file.modified_ns / NS_PER_SECOND >
	                                                        report->built_ns[index] /
	                                                                NS_PER_SECOND};
	if (!is_open)
		context_warn(&context, WARNING_GENERAL, NULL,
		             "Cannot open source file %s; run in the folder where the compiler ran",
		             path.data);
	if (listing.is_text_newer)
		context_warn(&context, WARNING_GENERAL, path.data,
		             "the source is newer than its .gcno file, so counts may stand on the "
		             "wrong lines");
	gcov_put_listing(&report->style, &listing, out);
}

static void put_source(const struct gcov_report *report, size_t index, struct line_entries whole,
                       struct outcome *outcome, struct buffer *out)
{
	if (report->options->intermediate)
		gcov_document_add(&(struct gcov_document){&report->style, GCOV_TEXT_BY_SOURCE, out,
		                                          &report->objects[0]->file.notes},
		                  report->paths.list.items[index], &report->sources[index]);
	else
		put_listing(report, index, whole, outcome, out);
}

// GCC's gcov removes the file that an earlier build left for a source without code.
static void write_source(const struct gcov_report *report, size_t index, struct line_entries whole,
                         struct outcome *outcome, struct buffer *out)
{
	const struct gcov_dialect *dialect = report->style.dialect;
	bool is_wanted = whole.count || dialect->is_llvm;
	if (report->options->to_standard_output) {
		if (is_wanted)
			put_source(report, index, whole, outcome, out);
		return;
	}
	struct span path = report->paths.list.items[index];
	CLEANUP(buffer_free) struct buffer name = {0}, content = {0};
	gcov_put_listing_name(report->options, dialect, report->operand,
	                      dialect->is_llvm ? path : gcov_shown_name(report->options, path),
	                      &name);
	buffer_printf(out, "%s '%s'\n", is_wanted ? "Creating" : "Removing", buffer_string(&name));
	if (is_wanted)
		put_source(report, index, whole, outcome, &content);
	struct span bytes = buffer_span(&content);
	outcome_add_file(outcome, name.data, is_wanted ? &bytes : NULL);
}

void gcov_report_source(const struct gcov_report *report, size_t index, struct outcome *outcome,
                        struct buffer *out)
{
	const struct gcov_options *options = report->options;
	const struct gcov_dialect *dialect = report->style.dialect;
	bool is_in_document = has_document(options, dialect);
	if (is_left_out(report, index) || (is_in_document && options->to_standard_output))
		return;
	const struct source_lines *source = &report->sources[index];
	CLEANUP(arena_free) struct arena arena = {.stock = report->arena.stock};
	struct line_entries whole =
		is_in_document ? source->shared : source_lines_sum(source, &arena);
	struct gcov_summary summary = gcov_summarize(&report->style, source, whole);
	outcome->lines.covered += summary.lines.covered;
	outcome->lines.total += summary.lines.total;
	if (!options->to_standard_output)
		gcov_put_summary(&report->style,
		                 gcov_shown_name(options, report->paths.list.items[index]),
		                 &summary, out);
	if (!options->no_output && !is_in_document)
		write_source(report, index, whole, outcome, out);
	bool has_gap = !options->no_output && (!is_in_document || dialect->names_json_by_stem ||
	                                       dialect->intermediate != GCOV_JSON);
	if (!options->to_standard_output && (has_gap || dialect->is_llvm))
		buffer_put_char(out, '\n');
}

static void write_document(const struct gcov_report *report, const struct gcov_document *document,
                           struct outcome *outcome, struct buffer *out)
{
	CLEANUP(buffer_free) struct buffer name = {0}, packed = {0};
	gcov_put_document_name(report->options, report->style.dialect, document->form,
	                       report->operand, &name);
	if (report->style.dialect->names_json_by_stem)
		buffer_printf(out, "Creating '%s'\n", buffer_string(&name));
	if (document->form == GCOV_JSON)
		compress_gzip(buffer_span(document->out), &packed);
	struct span bytes = buffer_span(document->form == GCOV_JSON ? &packed : document->out);
	outcome_add_file(outcome, buffer_string(&name), &bytes);
}

void gcov_report_document(const struct gcov_report *report, struct outcome *outcome,
                          struct buffer *out)
{
	const struct gcov_options *options = report->options;
	if (options->no_output || !has_document(options, report->style.dialect))
		return;
	CLEANUP(buffer_free) struct buffer content = {0};
	const struct notes *notes = &report->objects[0]->file.notes;
	const struct gcov_document document = {&report->style,
	                                       form_of(options, report->style.dialect),
	                                       options->to_standard_output ? out : &content, notes};
	gcov_document_begin(&document, report->operand);
	for (size_t i = 0; i < report->paths.list.count; i++)
		if (!is_left_out(report, i))
			gcov_document_add(&document, report->paths.list.items[i],
			                  &report->sources[i]);
	gcov_document_end(&document);
	if (!options->to_standard_output)
		write_document(report, &document, outcome, out);
}

void gcov_report_free(struct gcov_report *report)
{
	span_set_free(&report->paths);
	arena_free(&report->arena);
}
