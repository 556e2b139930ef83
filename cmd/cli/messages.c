#include "cli/cli.h"

#include "io/text.h"
#include "os/os.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SHOWN_OF_A_SORT 20
#define FILES_IN_A_SUMMARY 5
#define FIRST_PROGRESS_MS 500
#define PROGRESS_EVERY_MS 100
#define CLEAR_LINE "\r\033[K"

static const struct flag flags[] = {
	{"verbose", NULL, FLAG_BOOL, 0, NULL, "print every warning, not 20 of each sort"},
	{0},
};

const struct flag_group message_flags = {.title = "Messages", .flags = flags, .size = sizeof(bool)};

static const struct label {
	const char *text, *colour;
} error_label = {"error:", COLOUR_RED}, warning_label = {"warning:", COLOUR_MAGENTA},
  note_label = {"note:", COLOUR_BOLD};

// The sorts that are summed up, and what the sum says that it counts.
static const char *const troubles[WARNING_SORTS] = {
	[WARNING_EMPTY_INPUT] = "no content",
	[WARNING_COUNTER_MISMATCH] = "a counter mismatch",
	[WARNING_SITE_MISMATCH] = "a value site mismatch",
	[WARNING_BITMAP_MISMATCH] = "a bitmap size mismatch",
	[WARNING_HASH_MISMATCH] = "a hash mismatch",
	[WARNING_OVERFLOW] = "a counter overflow",
	[WARNING_DROPPED_FUNCTION] = "counts left out",
	[WARNING_INVALID_PROFILE] = "invalid value sites",
};

static bool is_capable_terminal(void)
{
	const char *terminal = getenv("TERM");
	return os_is_terminal(OS_STDERR) && !(terminal && !strcmp(terminal, "dumb"));
}

static void put_label(struct buffer *line, const struct label *label)
{
	if (colour_is_welcome() && is_capable_terminal())
		buffer_printf(line, "%s%s" COLOUR_OFF " ", label->colour, label->text);
	else
		buffer_printf(line, "%s ", label->text);
}

// One write for each line, so that the lines of parallel jobs do not mix.
static void print_line(const struct label *label, const char *path, const char *text)
{
	CLEANUP(buffer_free) struct buffer line = {0};
	if (label)
		put_label(&line, label);
	if (path) {
		text_put_printable(&line, span_of(path));
		buffer_put_string(&line, ": ");
	}
	text_put_printable(&line, span_of(text));
	buffer_put_char(&line, '\n');
	fwrite(line.data, 1, line.size, stderr);
}

static void clear_progress(struct messages *messages)
{
	if (messages->shows_progress)
		fputs(CLEAR_LINE, stderr);
	messages->shows_progress = false;
}

static void show_progress(void *listener, uint64_t done, uint64_t total)
{
	struct messages *messages = listener;
	uint64_t now = os_wall_ns() / 1000000;
	if (!messages->next_progress_ms)
		messages->next_progress_ms = now + FIRST_PROGRESS_MS;
	if (done == total) {
		clear_progress(messages);
	} else if (now >= messages->next_progress_ms) {
		messages->shows_progress = is_capable_terminal();
		messages->next_progress_ms =
			messages->shows_progress ? now + PROGRESS_EVERY_MS : UINT64_MAX;
		if (messages->shows_progress)
			fprintf(stderr,
			        CLEAR_LINE "read %" PRIu64 " of %" PRIu64 " inputs (%" PRIu64 "%%)",
			        done, total, done * 100 / total);
	}
}

// True if the warning is to be printed.
static bool count_warning(struct messages *messages, enum warning_sort sort, const char *path)
{
	if (++messages->seen[sort] <= SHOWN_OF_A_SORT || !messages->sums_up)
		return true;
	if (!path)
		return false;
	uint32_t file = span_set_intern(&messages->paths, span_of(path), &messages->arena);
	if (file == messages->files.count)
		*vector_push(&messages->files) = (struct held_back){0};
	messages->files.items[file].counts[sort]++;
	return false;
}

static void on_error(void *listener, const struct error *err)
{
	clear_progress(listener);
	messages_error(err);
}

static void on_warning(void *listener, enum warning_sort sort, const char *path, const char *text)
{
	struct messages *messages = listener;
	if (troubles[sort] && !count_warning(messages, sort, path))
		return;
	clear_progress(messages);
	print_line(sort == WARNING_NOTE ? NULL : &warning_label, path, text);
	bool is_mismatch = sort == WARNING_COUNTER_MISMATCH || sort == WARNING_SITE_MISMATCH;
	if (is_mismatch && !messages->gave_mismatch_advice) {
		print_line(&note_label, NULL,
		           "the inputs come from different builds; the earlier one is kept");
		messages->gave_mismatch_advice = true;
	}
}

// Names the files with the most warnings held back, and resets every file's count.
static void put_worst_files(struct messages *messages, size_t sort, struct buffer *text)
{
	struct held_back *files = messages->files.items;
	for (size_t named = 0; named < FILES_IN_A_SUMMARY && messages->files.count; named++) {
		size_t worst = 0;
		for (size_t i = 0; i < messages->files.count; i++)
			if (files[i].counts[sort] > files[worst].counts[sort])
				worst = i;
		if (files[worst].counts[sort])
			buffer_printf(text, "%s %s (%" PRIu64 ")", named ? "," : ", from",
			              messages->paths.list.items[worst].data,
			              files[worst].counts[sort]);
		files[worst].counts[sort] = 0;
	}
	size_t others = 0;
	for (size_t i = 0; i < messages->files.count; i++) {
		others += files[i].counts[sort] > 0;
		files[i].counts[sort] = 0;
	}
	if (others)
		buffer_printf(text, " and %zu more %s", others, others == 1 ? "file" : "files");
}

void messages_sum_up(const struct call *call)
{
	struct messages *messages = call->context.listener;
	clear_progress(messages);
	for (size_t sort = 0; messages->sums_up && sort < WARNING_SORTS; sort++) {
		if (messages->seen[sort] <= SHOWN_OF_A_SORT)
			continue;
		uint64_t more = messages->seen[sort] - SHOWN_OF_A_SORT;
		messages->seen[sort] = SHOWN_OF_A_SORT;
		CLEANUP(buffer_free) struct buffer text = {0};
		bool counts_files = sort == WARNING_EMPTY_INPUT;
		buffer_printf(&text, "%" PRIu64 " more %s%s with %s", more,
		              counts_files ? "file" : "function", more == 1 ? "" : "s",
		              troubles[sort]);
		if (!counts_files)
			put_worst_files(messages, sort, &text);
		buffer_put_string(&text, "; --verbose lists all");
		print_line(&warning_label, NULL, buffer_string(&text));
	}
}

struct context messages_context(struct messages *messages)
{
	return (struct context){.listen = on_warning,
	                        .on_error = on_error,
	                        .progress = show_progress,
	                        .listener = messages};
}

void messages_configure(const struct call *call)
{
	struct messages *messages = call->context.listener;
	for (const struct flag_group *const *group = call->command->groups; *group; group++)
		if (*group == &message_flags)
			messages->sums_up = !*(const bool *)call_args(call, &message_flags);
}

void messages_free(struct messages *messages)
{
	vector_free(&messages->files);
	span_set_free(&messages->paths);
	arena_free(&messages->arena);
}

void messages_error(const struct error *err)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	error_describe(err, &text);
	print_line(&error_label, NULL, buffer_string(&text));
}
