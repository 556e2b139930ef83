#include "reader/renames.h"

#include "io/input.h"
#include "io/text.h"

static size_t word_length(struct span text)
{
	size_t length = 0;
	while (length < text.size && text.data[length] != ' ' && text.data[length] != '\t')
		length++;
	return length;
}

bool renames_read(const char *path, struct renames *renames, struct error *err)
{
	CLEANUP(input_close) struct input in = {0};
	if (!input_open(&in, path, err))
		return false;
	struct lines lines = lines_over(in.bytes, err);
	for (struct span line; lines_next(&lines, &line);) {
		line = span_trim(line);
		if (!line.size || line.data[0] == '#')
			continue;
		struct span old_name = {line.data, word_length(line)};
		struct span new_name = span_trim(span_from(line, old_name.size));
		if (!new_name.size || word_length(new_name) < new_name.size)
			error_at_line(err, lines.number,
			              "expected two names, the old and the new one");
		else
			renames_add(renames, old_name, new_name);
	}
	return !err->code || error_in_file(err, path);
}
