#include "cli/cli.h"

#define LONGEST_WORD 64

struct suggestion suggestion_for(struct span typed)
{
	return (struct suggestion){typed, NULL, 2 + typed.size / 3};
}

static size_t edit_distance(struct span typed, struct span word)
{
	size_t row[LONGEST_WORD + 1];
	for (size_t j = 0; j <= word.size; j++)
		row[j] = j;
	for (size_t i = 0; i < typed.size; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 0; j < word.size; j++) {
			size_t replaced = diagonal + (typed.data[i] != word.data[j]);
			diagonal = row[j + 1];
			row[j + 1] = MIN(replaced, MIN(row[j], row[j + 1]) + 1);
		}
	}
	return row[word.size];
}

void suggestion_consider(struct suggestion *best, const char *word)
{
	struct span known = span_of(word);
	if (known.size > LONGEST_WORD || best->typed.size > LONGEST_WORD)
		return;
	bool is_abbreviation = best->typed.size >= 3 && span_starts_with(known, best->typed);
	size_t distance = edit_distance(best->typed, known);
	if (is_abbreviation)
		distance = MIN(distance, 2);
	if (distance < best->distance) {
		best->word = word;
		best->distance = distance;
	}
}
