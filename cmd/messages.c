#include "messages.h"

#include "base/text.h"
#include <stdio.h>

// One write for each line, so that the lines of parallel jobs do not mix.
static void print_line(const char *label, const char *path, const char *text)
{
	CLEANUP(buffer_free) struct buffer line = {0};
	buffer_put_string(&line, label);
	if (path) {
		text_put_printable(&line, span_of(path));
		buffer_put_string(&line, ": ");
	}
	text_put_printable(&line, span_of(text));
	buffer_put_char(&line, '\n');
	fwrite(line.data, 1, line.size, stderr);
}

void messages_listen(void *listener, enum warning_sort sort, const char *path, const char *text)
{
	struct messages *messages = listener;
	if (sort == WARNING_NOTE)
		print_line("", path, text);
	else
		print_line(sort == WARNING_BAD_INPUT ? "error: " : "warning: ", path, text);
	bool is_mismatch = sort == WARNING_COUNTER_MISMATCH || sort == WARNING_SITE_MISMATCH;
	if (is_mismatch && !messages->gave_mismatch_advice) {
		print_line("note: ", NULL,
		           "the inputs come from different builds; the earlier one is kept");
		messages->gave_mismatch_advice = true;
	}
}

void messages_error(const struct error *err)
{
	CLEANUP(buffer_free) struct buffer text = {0};
	error_describe(err, &text);
	print_line("error: ", NULL, buffer_string(&text));
}
