#include "reader/sample/internal.h"

#define SHORTEST_LINE_WITH_NAME 24 // Shorter lines are nearly all bare counts.

// Takes each word of the form NAME:NUMBER after the location for a name.
static size_t guess_names(struct span line, struct span *names, size_t room)
{
	size_t count = 0;
	while (line.size && line.data[0] < 'A')
		line = span_from(line, 1);
	for (const char *colon; count < room && (colon = memchr(line.data, ':', line.size));) {
		names[count] = (struct span){line.data, (size_t)(colon - line.data)};
		line = span_from(line, names[count++].size + 1);
		while (line.size && (is_digit(line.data[0]) || line.data[0] == ' '))
			line = span_from(line, 1);
	}
	return count;
}

size_t sample_look_ahead(struct lines *lines, struct sample_names *names,
                         struct span window[LOOKAHEAD_LINES])
{
	struct span guesses[SAMPLE_NAMES_AHEAD];
	size_t count = 0, num_guesses = 0;
	for (; count < LOOKAHEAD_LINES && lines_next(lines, &window[count]); count++)
		if (window[count].size >= SHORTEST_LINE_WITH_NAME)
			num_guesses += guess_names(window[count], guesses + num_guesses,
			                           COUNT_OF(guesses) - num_guesses);
	sample_names_prefetch(names, guesses, num_guesses);
	return count;
}
