// gcov.c: reads the objects side by side. One that stands alone is reported and closed at once.
#include "pipeline/gcov/internal.h"

#include <errno.h>

struct run {
	const struct gcov_options *options;
	const struct context *context;
	struct gcov_object *objects;
	size_t count;
	struct arena_stock *stock;
	struct gcov_ratio lines;
	bool has_failed;
};

static void name_objects(struct run *run, const word_list *operands, struct arena *arena)
{
	CLEANUP(span_set_free) struct span_set seen = {0};
	CLEANUP(buffer_free) struct buffer stem = {0};
	run->objects = ARENA_ZEROED(arena, struct gcov_object, run->count);
	for (size_t i = 0; i < run->count; i++) {
		struct gcov_object *object = &run->objects[i];
		object->operand = operands->items[i];
		stem.size = 0;
		gcov_put_stem(run->options, object->operand, &stem);
		object->notes_path = arena_printf(arena, "%s.gcno", buffer_string(&stem));
		object->run_path = arena_printf(arena, "%s.gcda", buffer_string(&stem));
		size_t known = seen.list.count;
		object->is_repeat = span_set_intern(&seen, span_of(object->run_path), NULL) < known;
		object->file.notes.arena.stock = run->stock;
	}
}

// lcov and gcovr know the first warning by its words.
static bool add_run(struct gcov_object *object, const struct context *context, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	struct error problem = {0};
	object->has_run = input_open(&in, object->run_path, &problem);
	if (!object->has_run && problem.system_code != ENOENT)
		return error_copy(err, &problem);
	if (!object->has_run)
		context_warn(context, WARNING_GENERAL, object->run_path,
		             "cannot open data file, assuming not executed");
	else if (!in.bytes.size)
		context_warn(context, WARNING_GENERAL, object->run_path,
		             "it is empty, so nothing counts as run");
	return !object->has_run || notes_file_add_run(&object->file, &in, err);
}

static bool read_object(struct gcov_object *object, const struct context *context,
                        struct error *err)
{
	struct notes *notes = &object->file.notes;
	if (!os_type_of(object->notes_path) && errno == ENOENT)
		return error_about(
			err, object->notes_path, ERROR_IO,
			"cannot open notes file, as there is none; compile with --coverage, "
			"or name the folder of the objects with -o");
	if (!notes_file_open(&object->file, object->notes_path, err) ||
	    !add_run(object, context, err))
		return false;
	const struct gcov_dialect *dialect = gcov_dialect_of(notes);
	for (size_t i = 0; dialect->omits_unlinked && notes->runs && i < notes->num_functions; i++)
		notes->functions[i].is_artificial = !notes->functions[i].has_data;
	if (!notes_file_count(&object->file, err))
		return false;
	if (notes->has_raced)
		notes_warn_of_race(context, object->run_path);
	object->dialect = dialect;
	return true;
}

static struct gcov_report report_on(const struct run *run, struct gcov_object *const *objects,
                                    size_t count)
{
	return (struct gcov_report){run->options, objects, count, run->count > 1,
	                            .arena.stock = run->stock};
}

static void take_object(void *shared, size_t index, struct buffer *out)
{
	const struct run *run = shared;
	struct gcov_object *object = &run->objects[index];
	const struct context context = outcome_context(&object->outcome);
	struct error err = {0};
	if (run->options->progress)
		buffer_printf(out, "Processing file %zu out of %zu\n", index + 1, run->count);
	if (object->is_repeat) {
		context_warn(&context, WARNING_GENERAL, object->operand,
		             "its object was named before, and counts once");
	} else if (!read_object(object, &context, &err)) {
		context_error(&context, &err);
	} else if (gcov_stands_alone(run->options, object->dialect)) {
		CLEANUP(gcov_report_free) struct gcov_report report = report_on(run, &object, 1);
		gcov_report_begin(&report, out);
		for (size_t i = 0; i < report.paths.list.count; i++)
			gcov_report_source(&report, i, &object->outcome, out);
		gcov_report_document(&report, &object->outcome, out);
	} else {
		return;
	}
	notes_file_close(&object->file);
}

static void settle(struct run *run, struct outcome *outcome)
{
	run->lines.covered += outcome->lines.covered;
	run->lines.total += outcome->lines.total;
	run->has_failed |= !outcome_settle(outcome, run->context);
}

struct sum {
	struct gcov_report report;
	struct outcome *outcomes;
};

static void take_source(void *shared, size_t index, struct buffer *out)
{
	const struct sum *sum = shared;
	gcov_report_source(&sum->report, index, &sum->outcomes[index], out);
}

// Sums the object and all after it that are in its dialect.
static void report_sum(struct run *run, struct gcov_object *first, struct output *out)
{
	CLEANUP(vector_free) VECTOR(struct gcov_object *) parts = {0};
	for (struct gcov_object *object = first; object < run->objects + run->count; object++)
		if (object->dialect == first->dialect)
			*vector_push(&parts) = object;
	struct sum sum = {report_on(run, parts.items, parts.count)};
	gcov_report_begin(&sum.report, &out->pending);
	size_t num_sources = sum.report.paths.list.count;
	sum.outcomes = ARENA_ZEROED(&sum.report.arena, struct outcome, num_sources);
	output_pieces(out, run->context->pool, num_sources, take_source, &sum);
	for (size_t i = 0; i < num_sources; i++)
		settle(run, &sum.outcomes[i]);
	gcov_report_free(&sum.report);
	for (size_t i = 0; i < parts.count; i++) {
		notes_file_close(&parts.items[i]->file);
		parts.items[i]->dialect = NULL;
	}
}

bool gcov_run(const struct gcov_options *options, const word_list *operands,
              const struct context *context, struct output *out)
{
	CLEANUP(arena_free) struct arena arena = {0};
	struct run run = {options, context, .count = operands->count, .stock = arena_stock_new()};
	name_objects(&run, operands, &arena);
	output_pieces(out, context->pool, run.count, take_object, &run);
	struct gcov_style last = {NULL, &options->details};
	for (size_t i = 0; i < run.count; i++) {
		settle(&run, &run.objects[i].outcome);
		last.dialect = run.objects[i].dialect ? run.objects[i].dialect : last.dialect;
	}
	for (struct gcov_object *object = run.objects; object < run.objects + run.count; object++)
		if (object->dialect && !gcov_stands_alone(options, object->dialect))
			report_sum(&run, object, out);
	if (last.dialect && !options->to_standard_output &&
	    (last.dialect->has_total || (last.dialect->totals_if_several && run.count > 1)))
		gcov_put_lines_executed(&last, run.lines, &out->pending);
	arena_stock_free(run.stock);
	return !run.has_failed;
}
