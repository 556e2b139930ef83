#include "cli/messages.h"

#include "io/colour.h"
#include "io/text.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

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

// The sorts that concern one function each.
static const struct {
	const char *trouble;
	bool loses_counts;
} sorts[WARNING_SORTS] = {
	[WARNING_COUNTER_MISMATCH] = {"a counter mismatch", true},
	[WARNING_SITE_MISMATCH] = {"a value site mismatch", true},
	[WARNING_BITMAP_MISMATCH] = {"a bitmap size mismatch", true},
	[WARNING_HASH_MISMATCH] = {"a hash mismatch", true},
	[WARNING_OVERFLOW] = {"a counter overflow", false},
	[WARNING_DROPPED_FUNCTION] = {"counts left out", true},
	[WARNING_INVALID_PROFILE] = {"invalid value sites", false},
};

static bool is_capable_terminal(void)
{
	const char *terminal = getenv("TERM");
	return isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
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
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	uint64_t now = (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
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

static struct blamed_file *find_file(const struct messages *messages, const char *path)
{
	struct table_probe probe =
		table_probe(&messages->files_by_path, table_key_of_bytes(span_of(path)));
	for (uint32_t index; (index = table_next(&probe)) != TABLE_ABSENT;)
		if (!strcmp(messages->files.items[index].path, path))
			return &messages->files.items[index];
	return NULL;
}

static struct blamed_file *blame(struct messages *messages, const char *path)
{
	struct blamed_file *file = find_file(messages, path);
	if (file)
		return file;
	table_add(&messages->files_by_path, table_key_of_bytes(span_of(path)),
	          (uint32_t)messages->files.count);
	file = vector_push(&messages->files);
	*file = (struct blamed_file){arena_copy_span(&messages->arena, span_of(path)).data};
	return file;
}

// True if the warning is to be printed.
static bool count_warning(struct messages *messages, enum warning_sort sort, const char *path)
{
	bool shown = ++messages->seen[sort] <= SHOWN_OF_A_SORT || !messages->sums_up;
	if (path) {
		struct blamed_file *file = blame(messages, path);
		file->held_back[sort] += !shown;
		file->lost_counts |= sorts[sort].loses_counts;
	}
	return shown;
}

static void hear(void *listener, enum warning_sort sort, const char *path, const char *text)
{
	struct messages *messages = listener;
	if (sorts[sort].trouble && !count_warning(messages, sort, path))
		return;
	clear_progress(messages);
	if (sort == WARNING_NOTE)
		print_line(NULL, path, text);
	else
		print_line(sort == WARNING_BAD_INPUT ? &error_label : &warning_label, path, text);
	bool is_mismatch = sort == WARNING_COUNTER_MISMATCH || sort == WARNING_SITE_MISMATCH;
	if (is_mismatch && !messages->gave_mismatch_advice) {
		print_line(&note_label, NULL,
		           "the inputs come from different builds; the earlier one is kept");
		messages->gave_mismatch_advice = true;
	}
}

static struct blamed_file *worst_file(const struct messages *messages, size_t sort)
{
	struct blamed_file *worst = NULL;
	for (size_t i = 0; i < messages->files.count; i++)
		if (messages->files.items[i].held_back[sort] > (worst ? worst->held_back[sort] : 0))
			worst = &messages->files.items[i];
	return worst;
}

// Names the files with the most held-back warnings, and resets every file's count.
static void put_blamed_files(struct messages *messages, size_t sort, struct buffer *text)
{
	struct blamed_file *file;
	for (size_t i = 0; i < FILES_IN_A_SUMMARY && (file = worst_file(messages, sort)); i++) {
		buffer_printf(text, "%s %s (%" PRIu64 ")", i ? "," : ", from", file->path,
		              file->held_back[sort]);
		file->held_back[sort] = 0;
	}
	size_t others = 0;
	for (size_t i = 0; i < messages->files.count; i++) {
		others += messages->files.items[i].held_back[sort] > 0;
		messages->files.items[i].held_back[sort] = 0;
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
		buffer_printf(&text, "%" PRIu64 " more %s with %s", more,
		              more == 1 ? "function" : "functions", sorts[sort].trouble);
		put_blamed_files(messages, sort, &text);
		buffer_put_string(&text, "; --verbose lists all");
		print_line(&warning_label, NULL, buffer_string(&text));
	}
}

bool messages_lost_counts_of(const struct call *call, const char *path)
{
	const struct blamed_file *file = find_file(call->context.listener, path);
	return file && file->lost_counts;
}

struct context messages_context(struct messages *messages)
{
	return (struct context){.listen = hear, .progress = show_progress, .listener = messages};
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
	table_free(&messages->files_by_path);
	arena_free(&messages->arena);
}

void messages_error(const struct error *err)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	error_describe(err, &text);
	print_line(&error_label, NULL, buffer_string(&text));
}
