#include "report/sample/internal.h"

struct buffer *sample_row_cell(struct sample_row row, size_t column)
{
	size_t width = row.out->size - row.start;
	buffer_put_repeated(row.out, ' ', column > width ? column - width : 1);
	return row.out;
}
