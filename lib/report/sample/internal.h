// internal.h: the tables in the reports on sample profiles.
#pragma once
#include "io/output.h"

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
struct buffer *sample_row_cell(struct sample_row row, size_t column);
