// GCC's .gcno files, with counts that are drawn from the same bytes.
#include "harness.h"

#include "pipeline/notes/notes.h"
#include "reader/gcda/gcda.h"
#include "report/gcov/gcov.h"

// Mostly small, and now and then of any size or sign.
static void invent_counts(struct notes *notes, const uint8_t *data, size_t size)
{
	size_t at = 0;
	for (size_t f = 0; f < notes->num_functions; f++)
		for (size_t i = 0; i < notes->functions[f].num_counters; i++) {
			at = (at + 5) % (size - sizeof(uint64_t));
			notes->functions[f].counters[i] =
				data[at] == UINT8_MAX ? (int64_t)load_u64(data + at + 1, false)
						      : data[at] % 8;
		}
}

static void report(struct notes *notes, bool has_flags)
{
	const struct gcov_details details = {has_flags, true,      has_flags, true, true,
	                                     true,      has_flags, true,      true, true};
	const struct gcov_style style = {gcov_dialect_of(notes), &details};
	size_t count = notes->sources.list.count;
	uint32_t *indexes = ARENA_ARRAY(&notes->arena, uint32_t, count);
	for (uint32_t i = 0; i < count; i++)
		indexes[i] = i;
	const struct counted_object object = {notes, indexes};
	const struct source_lines *sources = source_lines_gather(&object, 1, count, &notes->arena);
	CLEANUP(buffer_free) struct buffer text = {0}, out = {0};
	buffer_put_repeated(&text, '\n', 40);
	gcov_put_function_summaries(&style, &object, 1, sources, count, &out);
	for (size_t i = 0; i < count; i++) {
		struct span name = notes->sources.list.items[i];
		const struct gcov_listing listing = {name, buffer_span(&text), &sources[i],
		                                     source_lines_sum(&sources[i], &notes->arena),
		                                     notes};
		struct gcov_summary summary = gcov_summarize(&style, &sources[i], listing.whole);
		out.size = 0;
		gcov_put_summary(&style, name, &summary, &out);
		gcov_put_listing(&style, &listing, &out);
		const struct gcov_document document = {
			&style, has_flags ? GCOV_JSON : style.dialect->intermediate, &out, notes};
		gcov_document_add(&document, name, &sources[i]);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(notes_file_close) struct notes_file file = {.input.path = "a.gcno"};
	struct error err = {0};
	if (!gcno_read((struct span){(const char *)data, size}, GCNO_GRAPHS, &file.notes, &err))
		return 0;
	invent_counts(&file.notes, data, size);
	if (!notes_file_count(&file, &err))
		return 0;
	report(&file.notes, file.notes.stamp % 2);
	CLEANUP(coverage_free) struct coverage coverage = {0};
	notes_file_capture(&file, &(struct capture_folders){"/", "/"}, &coverage);
	return 0;
}
