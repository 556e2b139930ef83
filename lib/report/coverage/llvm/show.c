// show.c: `show`. Reads the sources, and sends their listings to one output or to a folder.
#include "report/coverage/llvm/internal.h"

#include <time.h>

#define MOST_MISSING_NAMED 10

struct showing {
	struct llvm_report *report;
	const struct llvm_show_options *options;
	struct source_text *texts;
	struct error **faults; // By index among all files, or among the reported ones.
	char created[32];
};

static struct error *kept_fault(const struct error *fault)
{
	return memcpy(memory_alloc(1, sizeof *fault), fault, sizeof *fault);
}

static size_t index_of(const struct llvm_report *report, const struct region_file *file)
{
	return (size_t)(file - report->coverage->files);
}

// Under a filter, a function is shown with the file of its first part.
static bool is_shown_alone(const struct llvm_report *report, const struct part_use *use)
{
	return !use->part && is_chosen(report, use->function);
}

static bool has_listing(const struct llvm_report *report, const struct region_file *file)
{
	if (!report->is_chosen)
		return true;
	FOR_EACH_USE (use, file)
		if (is_shown_alone(report, use))
			return true;
	return false;
}

static void want_texts(struct showing *showing, const struct region_file *file)
{
	showing->texts[index_of(showing->report, file)].is_wanted = true;
	FOR_EACH_USE (use, file) {
		const struct region_function *function = use->function;
		if (!part_is_main(*use) || !showing->options->shows_expansions)
			continue;
		for (size_t i = 0; i < function->num_parts; i++)
			showing->texts[function->parts[i].file].is_wanted = true;
	}
}

// A lone CR is no line end here, as it is none for the compiler's count.
static void read_text(void *shared, size_t index)
{
	const struct showing *showing = shared;
	const struct llvm_report *report = showing->report;
	struct source_text *text = &showing->texts[index];
	if (!text->is_wanted)
		return;
	const char *path = report->disk_paths ? report->disk_paths[index] : NULL;
	struct error fault = {0};
	text->is_read = input_open_verbatim(
		&text->input, path ? path : report->coverage->files[index].path.data, &fault);
	if (!text->is_read)
		showing->faults[index] = kept_fault(&fault);
	for (struct span rest = text->input.bytes, line; rest.size;) {
		if (span_split(&rest, '\n', &line) && line.size && line.data[line.size - 1] == '\r')
			line.size--;
		*vector_push(&text->lines) = line;
	}
}

static void read_texts(struct showing *showing)
{
	const struct llvm_report *report = showing->report;
	for (size_t i = 0; i < report->files.count; i++)
		if (has_listing(report, report->files.items[i]))
			want_texts(showing, report->files.items[i]);
	pool_for(report->context->pool, report->coverage->num_files, read_text, showing);
	size_t missing = 0;
	for (size_t i = 0; i < report->coverage->num_files; i++) {
		const struct error *fault = showing->faults[i];
		if (fault && missing++ < MOST_MISSING_NAMED)
			context_warn(report->context, WARNING_GENERAL, fault->path, "%s",
			             fault->cause);
		memory_free(showing->faults[i]);
		showing->faults[i] = NULL;
	}
	if (missing)
		context_warn(
			report->context, WARNING_GENERAL, NULL,
			"%zu %s not be read, and %s not shown; if the sources have moved since "
			"the build, give -path-equivalence=FROM,TO",
			missing, missing == 1 ? "source could" : "sources could",
			missing == 1 ? "is" : "are");
}

static void put_title_line(const struct listing *listing, const char *text)
{
	struct text_style style = listing->report->table.style;
	if (!text || !*text)
		return;
	style_begin(listing->out, style, TEXT_CYAN);
	buffer_printf(listing->out, "%s\n", text);
	style_end(listing->out, style, TEXT_CYAN);
}

static void put_file(void *shared, size_t index, struct buffer *out)
{
	const struct showing *showing = shared;
	const struct llvm_report *report = showing->report;
	const struct region_file *file = report->files.items[index];
	const struct listing listing = {report, showing->options, showing->texts, out};
	if (!has_listing(report, file) || !showing->texts[index_of(report, file)].is_read)
		return;
	if (showing->options->folder) {
		put_title_line(&listing, showing->options->title);
		put_title_line(&listing, "Coverage Report");
		put_title_line(&listing, showing->created);
	}
	if (report->is_chosen) {
		FOR_EACH_USE (use, file) {
			if (!is_shown_alone(report, use))
				continue;
			listing_put_title(&listing, shown_name(report, use->function));
			listing_put_function(&listing, use->function);
		}
	} else {
		if (report->files.count > 1 || showing->options->folder)
			listing_put_title(&listing, file->path);
		listing_put_file(&listing, file);
	}
	buffer_put_char(out, '\n');
}

static void write_file(void *shared, size_t index)
{
	const struct showing *showing = shared;
	CLEANUP(buffer_free) struct buffer text = {0};
	put_file(shared, index, &text);
	struct error fault = {0};
	if (text.size &&
	    !llvm_write_page(showing->options->folder, showing->report->files.items[index]->path,
	                     buffer_span(&text), &fault))
		showing->faults[index] = kept_fault(&fault);
}

static bool write_folder(struct showing *showing, struct error *err)
{
	const struct llvm_report *report = showing->report;
	time_t seconds = (time_t)(showing->options->created_ns / 1000000000);
	const struct tm *local = seconds ? localtime(&seconds) : NULL;
	if (local)
		strftime(showing->created, sizeof showing->created, "Created: %Y-%m-%d %H:%M",
		         local);
	pool_for(report->context->pool, report->files.count, write_file, showing);
	for (size_t i = 0; i < report->files.count; i++) {
		if (showing->faults[i])
			error_copy(err, showing->faults[i]);
		memory_free(showing->faults[i]);
	}
	return !err->code;
}

bool llvm_show(struct llvm_report *report, const struct llvm_show_options *options,
               struct output *out, struct error *err)
{
	size_t num_files = report->coverage->num_files;
	if (options->folder && !llvm_write_indexes(report, options, err))
		return false;
	if (report->is_chosen)
		llvm_sort_files(report);
	CLEANUP(arena_free) struct arena arena = {0};
	struct showing showing = {
		report, options, ARENA_ZEROED(&arena, struct source_text, num_files),
		ARENA_ZEROED(&arena, struct error *, MAX(num_files, report->files.count))};
	read_texts(&showing);
	if (options->folder)
		write_folder(&showing, err);
	else
		output_pieces(out, report->context->pool, report->files.count, put_file, &showing);
	for (size_t i = 0; i < num_files; i++) {
		input_close(&showing.texts[i].input);
		vector_free(&showing.texts[i].lines);
	}
	return !err->code;
}
