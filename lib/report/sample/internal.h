// internal.h: what the reports on sample profiles share.
#pragma once
#include "report/sample/sample.h"

// One line of a table.
struct sample_row {
	struct buffer *out;
	size_t start;
};

static inline struct sample_row sample_row_begin(struct buffer *out)
{
	return (struct sample_row){out, out->size};
}

// Pads up to the column, but with one space at least, and gives the buffer.
static inline struct buffer *sample_row_cell(struct sample_row row, size_t column)
{
	size_t width = row.out->size - row.start;
	buffer_put_repeated(row.out, ' ', column > width ? column - width : 1);
	return row.out;
}

// functions.c: the inline trees. As text, a root without a name prints as an empty function.

void sample_show_trees(const sample_root_list *roots, bool as_json, struct pool *pool,
                       struct output *out);
