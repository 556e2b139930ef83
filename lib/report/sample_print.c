#include "report/sample_print.h"

#include "base/text.h"

struct buffer *sample_row_cell(struct sample_row row, size_t column)
{
	size_t width = row.out->size - row.start;
	buffer_put_repeated(row.out, ' ', column > width ? column - width : 1);
	return row.out;
}

void sample_make_printable(struct buffer *text, size_t start)
{
	if (start == text->size)
		return;
	CLEANUP(buffer_free) struct buffer raw = {0};
	buffer_put_span(&raw, span_from(buffer_span(text), start));
	text->size = start;
	for (struct span rest = buffer_span(&raw), line; rest.size;) {
		bool ended = span_split(&rest, '\n', &line);
		text_put_printable(text, line);
		buffer_put_string(text, ended ? "\n" : "");
	}
}

void sample_row_end(struct sample_row row, bool to_terminal)
{
	if (to_terminal)
		sample_make_printable(row.out, row.start);
	buffer_put_char(row.out, '\n');
}
