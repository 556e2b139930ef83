// lines.h: the counts of lines, from solved notes. A line's count is what enters its blocks from
// other lines, plus the rounds of the loops that lie wholly on it.
#pragma once
#include "model/notes/notes.h"

// Stated limit: the arcs that are followed in search of such loops, for one object.
#define LOOP_SEARCH_LIMIT 500000000
// Stated limit: the arcs that are listed again because their block ends on several lines.
#define REPEATED_ARCS_LIMIT 5000000

// What one function, or several, have on a line.
struct line_entry {
	uint32_t source, line;
	uint64_t count;
	uint64_t block_sum;                // Of all blocks that touch the line.
	const struct notes_block **blocks; // Those that end on it. Their arcs are its branches.
	uint32_t num_blocks;
	bool has_flow; // Otherwise blocks only pass through it, and count is their sum.
	bool is_unexceptional, has_unrun_block;
};

struct line_entries {
	struct line_entry *items; // By line.
	size_t count;
};

// Sets each function's lines.
bool notes_count_lines(struct notes *notes, struct error *err);

// sources.c: the same by source, for one object or several.

// Functions that start on one line, such as a template's instances, keep their lines apart.
struct source_function {
	const struct notes_function *function;
	bool is_instance;
	struct line_entries own; // An instance's lines, from its first to its last.
};

struct source_lines {
	struct source_function *functions; // By line and column.
	size_t num_functions;
	struct line_entries shared; // All that is not an instance's own.
};

struct counted_object {
	const struct notes *notes;
	const uint32_t *sources; // For each of its sources, an index in the result.
};

static inline bool function_spans_line(const struct counted_object *object,
                                       const struct notes_function *function,
                                       const struct line_entry *line)
{
	return object->sources[line->source] == object->sources[function->source] &&
	       line->line >= function->line && line->line <= function->end_line;
}

// Gives num_sources of them. They borrow from the notes.
struct source_lines *source_lines_gather(const struct counted_object *objects, size_t num_objects,
                                         size_t num_sources, struct arena *arena);

// One entry for each line, with the instances' counts added. Their blocks stay their own.
struct line_entries source_lines_sum(const struct source_lines *source, struct arena *arena);
